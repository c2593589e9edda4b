package psid

import (
	"encoding/csv"
	"os"
	"strconv"
	"strings"
	"testing"

	"fwkit/internal/testkit/gotable"
)

func TestTablesAreCurrent(t *testing.T) {
	var boards []board
	for _, row := range rowsOf(t, "boards.csv") {
		boards = append(boards, boardOf(row))
	}
	var reports []CrossFlash
	for _, row := range rowsOf(t, "crossflashes.csv") {
		reports = append(reports, CrossFlash{From: row[0], To: row[1], Outcome: Outcome(row[2]), Report: row[3]})
	}
	gotable.Check(t, "psid", "boards.csv and crossflashes.csv",
		gotable.Of("boards", boards), gotable.Of("crossFlashes", reports))
}

func rowsOf(t *testing.T, name string) [][]string {
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

func boardOf(row []string) board {
	ports, _ := strconv.Atoi(row[5]) // An empty cell gives 0, which means unknown.
	entry := Entry{
		PSID:           row[0],
		Chip:           Chip(row[1]),
		Vendor:         row[2],
		Part:           row[3],
		Protocol:       Protocol(row[4]),
		Ports:          ports,
		Connector:      row[6],
		Speed:          row[7],
		FormFactor:     row[8],
		LatestFirmware: row[9],
		Twin:           row[10],
		Inferred:       row[12],
		Subsystem:      row[13],
		Note:           row[14],
	}
	if row[11] == "" {
		return board{Entry: entry}
	}
	return board{Entry: entry, otherNames: strings.Split(row[11], "|")}
}
