package stamp_test

import (
	"testing"

	"fwkit/internal/stamp"
)

func TestStampReadsBackAndComesOffAgain(t *testing.T) {
	for _, text := range []string{"[IB]\na = 1\n", "[IB]\r\na = 1\r\n"} {
		for _, want := range []stamp.Stamp{{}, {Edited: true}, {Edited: true, Original: "00ff", WasStale: true}} {
			twice := stamp.Write(stamp.Write([]byte(text), stamp.Stamp{WasStale: true}), want)
			if got := stamp.Read(twice); got != want {
				t.Errorf("%q reads as %+v, want %+v", twice, got, want)
			}
			if bare := string(stamp.Write(twice, stamp.Stamp{})); bare != text {
				t.Errorf("without its stamp the text is %q", bare)
			}
		}
	}
}

func TestStampGetsALineOfItsOwn(t *testing.T) {
	if !stamp.Read(stamp.Write([]byte("[IB]\na = 1"), stamp.Stamp{Edited: true})).Edited {
		t.Error("the stamp is lost behind a last line without an end")
	}
}
