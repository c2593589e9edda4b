package simulate_test

import (
	"crypto/sha256"
	"math/rand/v2"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/testkit/judge"
)

// FuzzTables uses its input as the seed of random edits. A run takes too long to
// explore by small steps, and this way each input gives a very different image.
func FuzzTables(f *testing.F) {
	image := vpiImage(f)
	f.Add([]byte("one"))
	f.Add([]byte("two"))
	f.Add([]byte("three"))
	f.Fuzz(func(t *testing.T, seed []byte) {
		random := rand.New(rand.NewChaCha8(sha256.Sum256(seed)))
		tables := image.Tables()
		for range oneOf(random, 3, 20, 100, 500) {
			table := oneOf(random, tables...)
			editWord(&table[random.IntN(len(table))], random)
		}
		wantAnswerOrReason(t, judge.Must(image.WithSettings(tables, nil)))
	})
}

// editWord keeps the address among the registers, because Ask refuses any other before it runs code.
func editWord(word *fwimage.Word, random *rand.Rand) {
	const registerAddresses = 1 << 20
	switch random.IntN(10) {
	case 0:
		word.Address = random.Uint32N(registerAddresses)
	case 1:
		word.Mask = random.Uint32()
	}
	word.Value = oneOf(random, 0, 0xffffffff, random.Uint32(), word.Value^1<<random.IntN(32)) & word.Mask
}
