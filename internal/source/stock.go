package source

import (
	"fmt"
	"strings"
)

// StockPrefix starts an operand that stands for the vendor's image of a board.
const StockPrefix = "stock:"

// StockFunc returns the vendor's image of a board, named as the user typed it.
// It may be called from several goroutines at once.
type StockFunc func(board string) ([]byte, error)

// StockBoard returns the board that a stock: operand names. The prefix may be in any letter case.
func StockBoard(operand string) (board string, ok bool) {
	if len(operand) < len(StockPrefix) || !strings.EqualFold(operand[:len(StockPrefix)], StockPrefix) {
		return "", false
	}
	return strings.TrimSpace(operand[len(StockPrefix):]), true
}

func (l Loader) readStock(operand, board string) ([]byte, error) {
	if board == "" {
		return nil, fmt.Errorf("%s needs a board's name after it, as in stock:MCX354A-FCCT", operand)
	}
	if l.Stock == nil {
		return nil, fmt.Errorf("%s: a stock image cannot be used here; give an image file", operand)
	}
	image, err := l.Stock(board)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", operand, err)
	}
	return image, nil
}
