package inicfg_test

import (
	"bytes"
	"testing"

	"fwkit/inicfg"
)

func FuzzDocument(f *testing.F) {
	f.Add([]byte("title\r\n[IB]\r\ndo_sense = TRUE ; why\r\n[ib]\r\nx='1'\x00"), "false")
	f.Add([]byte("[PS_INFO]\nDescription = a; b\n;; fwkit text-only v1: [IB] do_sense, compiled from: 0\n"), "0x1")
	f.Add([]byte("\xff\xfe[\x00I\x00B\x00]\x00\n\x00"), "1")
	f.Fuzz(func(t *testing.T, text []byte, value string) {
		document, err := inicfg.Parse(text)
		if err != nil {
			return
		}
		if !bytes.Equal(document.Bytes(), text) {
			t.Fatal("the bytes changed")
		}
		if document.Compiled() == nil {
			t.Fatal("undoing the marks leaves no text")
		}
		edit := inicfg.Edit{Section: "IB", Key: "do_sense", Value: inicfg.Value(value), TextOnly: true}
		edited, err := document.Apply([]inicfg.Edit{edit})
		if err != nil {
			return
		}
		for _, change := range inicfg.Diff(document, edited) {
			if change.Key != "do_sense" {
				t.Fatalf("the edit also made %+v", change)
			}
		}
	})
}
