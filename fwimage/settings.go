package fwimage

import (
	"bytes"
	"fmt"
)

// An entry of a table is three words: address, value and mask.
const (
	wordEntrySize = 12
	entryValueAt  = 4
	entryMaskAt   = 8
)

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
			table[i] = Word{
				Address: be.Uint32(entry),
				Value:   be.Uint32(entry[entryValueAt:]),
				Mask:    be.Uint32(entry[entryMaskAt:]),
			}
		}
		tables = append(tables, table)
	}
	return tables
}

// WithSettings returns the image with other compiled settings and another text. Pass nil for the one
// that you want to keep. The text alone changes nothing on a card.
func (im *Image) WithSettings(tables []Table, text []byte) (edited *Image, err error) {
	sections := im.sections
	if tables != nil {
		sections, err = im.sectionsWith(tables)
		if err != nil {
			return nil, err
		}
	}
	// An unchanged text keeps the vendor's compressed bytes, which Go's compressor would not reproduce.
	old, _ := im.INI() // If the text is unreadable, withSections refuses the image.
	unchanged := old != nil && bytes.Equal(old, text)
	if text != nil && !unchanged {
		sections, err = im.withDeflated(sections, text)
		if err != nil {
			return nil, err
		}
	}
	return im.withSections(sections, im.Identity().Blank)
}

func (im *Image) sectionsWith(tables []Table) ([]section, error) {
	old := im.Tables()
	if len(tables) != len(old) {
		return nil, fmt.Errorf("the image has %d tables, not %d", len(old), len(tables))
	}
	sections := im.sections
	table := 0
	for i, s := range im.sections {
		if s.Type != SectionConfiguration {
			continue
		}
		payload, err := encodeTable(tables[table], old[table])
		if err != nil {
			return nil, fmt.Errorf("table %d, %w", table+1, err)
		}
		sections = replaced(sections, i, payload)
		table++
	}
	return sections, nil
}

// encodeTable checks only the words that differ from the old table.
func encodeTable(table, old Table) ([]byte, error) {
	payload := make([]byte, 0, len(table)*wordEntrySize)
	for i, word := range table {
		changed := i >= len(old) || old[i] != word
		if changed && word.Value&^word.Mask != 0 {
			return nil, fmt.Errorf("%#x: the value %#x has bits outside the mask %#x", word.Address, word.Value, word.Mask)
		}
		payload = appendWords(payload, word.Address, word.Value, word.Mask)
	}
	return payload, nil
}

// ValueOffset returns where the value of a compiled setting is in the file. The first table has
// the number 1. The result is false if the table has no word with that address.
func (im *Image) ValueOffset(table int, address uint32) (int, bool) {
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
				return s.payloadOffset() + entry + entryValueAt, true
			}
		}
	}
	return 0, false
}
