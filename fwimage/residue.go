package fwimage

import "fmt"

// This file gives the bytes that no other method shows, so that two images can be compared in full.

// HeaderResidue describes the header's bytes whose meaning is unknown.
//
// Deprecated: This is plumbing for the fwkit command. Compare Bytes instead.
func (im *Image) HeaderResidue() string {
	const revisionAt = imageCRCAt - 2
	revision := im.data[revisionAt:imageCRCAt]
	format := im.data[formatAt:failsafeAt]
	// The first byte of the failsafe word is a checksum.
	failsafe := im.data[failsafeAt+1 : infoPointerAt]
	return fmt.Sprintf("%x %x %x", revision, format, failsafe)
}

// SectionResidue returns a section's type, size and parameter as they are stored, and
// whether it ends the chain with 0 in place of the usual mark.
//
// Deprecated: This is plumbing for the fwkit command. Compare Bytes instead.
func (im *Image) SectionResidue(s Section) (head []byte, endsWithZero bool) {
	head = im.data[s.Offset : s.Offset+nextAt]
	return head, s.Type != SectionBoot && be.Uint32(im.data[s.Offset+nextAt:]) == 0
}
