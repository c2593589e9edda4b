package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
)

// Stem returns the start of the name for a file that is made from an operand: the operand without the
// endings of images, INIs and archives. For stock:BOARD it is the board's name.
func Stem(operand string) string {
	if board, ok := StockBoard(operand); ok {
		return PlainName(board)
	}
	for _, ending := range []string{".zip", ".tgz", ".gz", ".tar", ".mfa", ".bin", ".ini"} {
		if strings.EqualFold(filepath.Ext(operand), ending) {
			operand = operand[:len(operand)-len(ending)]
		}
	}
	return operand
}

// PlainName makes any text harmless as a file name and in a shell.
func PlainName(text string) string {
	name := strings.Map(func(r rune) rune {
		isASCIIWord := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
		if isASCIIWord || strings.ContainsRune("._-+", r) {
			return r
		}
		return '_'
	}, fmt.Sprintf("%.200s", text))
	return cmp.Or(strings.TrimLeft(name, ".-+"), "image")
}
