package fwimage

import (
	"bytes"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"slices"
)

const maxINISize = 1 << 20

const wordEntrySize = 12

// Word is one compiled setting: the masked bits of Value go to Address.
type Word struct{ Address, Value, Mask uint32 }

// Table is the content of a Configuration section. The card runs on these, not
// on the INI text.
type Table []Word

// Ascending reports whether each address is above the one before, as vendors write them.
func (t Table) Ascending() bool {
	for i := 1; i < len(t); i++ {
		if t[i].Address <= t[i-1].Address {
			return false
		}
	}
	return true
}

// Tables returns a copy of each Configuration section's content.
func (im *Image) Tables() []Table {
	var tables []Table
	for _, s := range im.sections {
		if s.Type != SectionConfiguration {
			continue
		}
		table := make(Table, len(s.Payload)/wordEntrySize)
		for i := range table {
			entry := s.Payload[i*wordEntrySize:]
			table[i] = Word{be.Uint32(entry), be.Uint32(entry[4:]), be.Uint32(entry[8:])}
		}
		tables = append(tables, table)
	}
	return tables
}

// WithSettings returns the image with other compiled settings and another text.
// nil keeps either. The text alone changes nothing on a card.
func (im *Image) WithSettings(tables []Table, text []byte) (edited *Image, err error) {
	sections := im.sections
	if tables != nil {
		sections, err = im.sectionsWith(tables)
	}
	// The vendor's stream stays as long as its text does.
	if old, _ := im.INI(); err == nil && text != nil && (old == nil || !bytes.Equal(old, text)) {
		sections, err = im.withDeflated(sections, text)
	}
	if err != nil {
		return nil, err
	}
	return im.withSections(sections, im.Identity().Blank)
}

func (im *Image) sectionsWith(tables []Table) ([]section, error) {
	old := im.Tables()
	if len(tables) != len(old) {
		return nil, fmt.Errorf("the image has %d tables, not %d", len(old), len(tables))
	}
	sections, t := im.sections, 0
	for i, s := range im.sections {
		if s.Type != SectionConfiguration {
			continue
		}
		payload := make([]byte, 0, len(s.Payload))
		for n, word := range tables[t] {
			if word.Value&^word.Mask != 0 && (n >= len(old[t]) || old[t][n] != word) {
				return nil, fmt.Errorf("table %d, %#x: the value %#x has bits outside the mask %#x", t+1, word.Address, word.Value, word.Mask)
			}
			payload = appendWords(payload, word.Address, word.Value, word.Mask)
		}
		sections = replaced(sections, i, payload)
		t++
	}
	return sections, nil
}

// INI returns the text as `mstflint dc` prints it, or nil if the image has none.
// It must not be changed.
func (im *Image) INI() ([]byte, error) {
	content, err := im.text()
	return content.text, err
}

// AfterINI returns what the INI section holds beyond the text and its padding.
// Vendors put nothing there.
func (im *Image) AfterINI() []byte {
	content, _ := im.text()
	return content.rest
}

type inflated struct{ text, rest []byte }

func (im *Image) inflate() (inflated, error) {
	if im.find(SectionFWConfiguration) < 0 {
		return inflated{}, nil
	}
	stream := bytes.NewBuffer(im.payload(SectionFWConfiguration))
	reader, err := zlib.NewReader(stream)
	if err != nil {
		return inflated{}, err
	}
	all, err := io.ReadAll(io.LimitReader(reader, maxINISize+1))
	if err != nil {
		return inflated{}, err
	}
	if len(all) > maxINISize {
		return inflated{}, fmt.Errorf("the text expands past the limit of %d MiB", maxINISize>>20)
	}
	text, rest, _ := bytes.Cut(all, []byte{0})
	return inflated{slices.Clip(text), bytes.TrimRight(slices.Concat(rest, stream.Bytes()), "\x00")}, nil
}

func (im *Image) withDeflated(sections []section, text []byte) ([]section, error) {
	if len(text) > maxINISize {
		return nil, fmt.Errorf("the text is past the limit of %d MiB", maxINISize>>20)
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the text holds a NUL byte, at which readers would stop")
	}
	var stream bytes.Buffer
	writer, _ := zlib.NewWriterLevel(&stream, zlib.BestCompression)
	_, _ = writer.Write(text) // a buffer takes all
	_ = writer.Close()
	if at := im.find(SectionFWConfiguration); at >= 0 {
		return replaced(sections, at, stream.Bytes()), nil
	}
	return append(slices.Clip(sections), sectionOf(SectionFWConfiguration, 0, stream.Bytes())), nil
}

// ValueOffset returns where the value of a compiled setting is in the file. The first table has
// the number 1. The result is false if the table has no word with that address.
func (im *Image) ValueOffset(table int, address uint32) (int, bool) {
	const valueInEntry = 4
	number := 0
	for _, s := range im.sections {
		if s.Type != SectionConfiguration {
			continue
		}
		number++
		if number != table {
			continue
		}
		for entry := 0; entry+wordEntrySize <= len(s.Payload); entry += wordEntrySize {
			if be.Uint32(s.Payload[entry:]) == address {
				return s.payloadOffset() + entry + valueInEntry, true
			}
		}
	}
	return 0, false
}
