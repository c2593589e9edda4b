package review

import (
	"bytes"
	"maps"
	"slices"
	"strings"

	"fwkit/internal/fieldmap"
)

// MapChange is what differs between two field maps.
type MapChange struct {
	Moves []Move `json:"moves"`
	// Removed and Added hold all other statements that differ, in their normal spelling. Those decide
	// defaults, named values, what may be written, and the builds that the map is used on.
	Removed []string `json:"removed"`
	Added   []string `json:"added"`
}

// Move is a key whose places differ. A list is empty if that map does not place the key.
type Move struct {
	Key string           `json:"key"`
	Old []fieldmap.Place `json:"old"`
	New []fieldmap.Place `json:"new"`
}

// judgeMap makes a concern of every real change, because a map decides which bits a patch writes
// and which bits a review takes for explained.
func judgeMap(file *File, before, after side) {
	newMap, err := fieldmap.Parse(after.text)
	if err != nil {
		file.unreadable(err.Error())
		return
	}
	oldMap, err := fieldmap.Parse(before.text)
	if before.exists() && err != nil {
		file.unchecked("The old map cannot be compared: " + err.Error() + ".")
	}
	switch {
	case err != nil:
		file.Against = "the built-in maps"
		file.Map = compareWithBuiltin(newMap)
	case bytes.Equal(oldMap.Format(), newMap.Format()):
		file.Verdict = Cosmetic
		return
	default:
		file.Map = compareMaps(oldMap, newMap)
	}
	file.addConcern(MapChanged)
}

func compareMaps(before, after *fieldmap.Map) *MapChange {
	moves := movesBetween(placesOf(before), placesOf(after))
	oldStatements := statementsOf(before, moves)
	newStatements := statementsOf(after, moves)
	return &MapChange{
		Moves:   moves,
		Removed: missingFrom(newStatements, oldStatements),
		Added:   missingFrom(oldStatements, newStatements),
	}
}

// compareWithBuiltin leaves out what only the built-in maps say, because they stay in force.
func compareWithBuiltin(added *fieldmap.Map) *MapChange {
	builtin := slices.DeleteFunc(fieldmap.Builtin(), func(m *fieldmap.Map) bool { return m.Chip() != added.Chip() })
	moves := slices.DeleteFunc(movesBetween(placesOf(builtin...), placesOf(added)), func(move Move) bool {
		return len(move.New) == 0
	})
	var known []string
	for _, m := range builtin {
		known = append(known, statementsOf(m, moves)...)
	}
	return &MapChange{Moves: moves, Removed: []string{}, Added: missingFrom(known, statementsOf(added, moves))}
}

func placesOf(all ...*fieldmap.Map) map[string][]fieldmap.Place {
	places := map[string][]fieldmap.Place{}
	for _, m := range all {
		for _, field := range m.Fields() {
			places[field.Key] = append(places[field.Key], field.Place)
		}
	}
	return places
}

func movesBetween(before, after map[string][]fieldmap.Place) []Move {
	both := maps.Clone(before)
	maps.Copy(both, after)
	moves := []Move{}
	for _, key := range slices.Sorted(maps.Keys(both)) {
		if !slices.Equal(before[key], after[key]) {
			none := []fieldmap.Place{}
			moves = append(moves, Move{Key: key, Old: append(none, before[key]...), New: append(none, after[key]...)})
		}
	}
	return moves
}

// statementsOf returns the lines of a map in its normal form, without the fields that move.
func statementsOf(m *fieldmap.Map, moves []Move) []string {
	moved := map[string]bool{}
	for _, move := range moves {
		moved[move.Key] = true
	}
	var statements []string
	for line := range strings.Lines(string(m.Format())) {
		statement, _, _ := strings.Cut(line, "#")
		words := strings.Fields(statement)
		isMove := len(words) > 1 && words[0] == "field" && moved[words[1]]
		if len(words) > 0 && !isMove {
			statements = append(statements, strings.Join(words, " "))
		}
	}
	return statements
}

// missingFrom returns the statements that known does not have, or has less often.
func missingFrom(known, statements []string) []string {
	unmatched := map[string]int{}
	for _, statement := range known {
		unmatched[statement]++
	}
	missing := []string{}
	for _, statement := range statements {
		unmatched[statement]--
		if unmatched[statement] < 0 {
			missing = append(missing, statement)
		}
	}
	return missing
}
