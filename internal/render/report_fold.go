package render

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// keyFamily stands for every key that is its prefix, one of its numbers and one of its suffixes.
type keyFamily struct {
	prefix   string
	numbers  []int
	suffixes []string
}

// foldKeys writes keys that differ in their first number as one name, such as
// force_tx{0-6,8}_{preemp,ob_bias}. No key is lost, and none is added.
func foldKeys(keys []string) []string {
	// A number counts if it ends the name or a part of it, and has no leading zero.
	numbered := regexp.MustCompile(`^(\D+)(0|[1-9]\d{0,3})(_.+)?$`)
	var names []string
	var elements []keyFamily
	for _, key := range keys {
		parts := numbered.FindStringSubmatch(key)
		if parts == nil {
			names = appendNew(names, key)
			continue
		}
		number, _ := strconv.Atoi(parts[2])
		elements = addSuffix(elements, parts[1], number, parts[3])
	}
	for _, family := range joinElements(elements) {
		names = append(names, family.names()...)
	}
	return names
}

// addSuffix adds a key to the element with its prefix and number.
func addSuffix(elements []keyFamily, prefix string, number int, suffix string) []keyFamily {
	index := slices.IndexFunc(elements, func(e keyFamily) bool { return e.prefix == prefix && e.numbers[0] == number })
	if index < 0 {
		return append(elements, keyFamily{prefix: prefix, numbers: []int{number}, suffixes: []string{suffix}})
	}
	elements[index].suffixes = appendNew(elements[index].suffixes, suffix)
	return elements
}

// joinElements joins the elements that have the same prefix and the same suffixes.
func joinElements(elements []keyFamily) []keyFamily {
	var families []keyFamily
	for _, element := range elements {
		index := slices.IndexFunc(families, func(f keyFamily) bool {
			return f.prefix == element.prefix && slices.Equal(f.suffixes, element.suffixes)
		})
		if index < 0 {
			families = append(families, element)
		} else {
			families[index].numbers = append(families[index].numbers, element.numbers...)
		}
	}
	return families
}

// names folds the suffixes only if there are many, because whole names are easier to read.
func (f keyFamily) names() []string {
	const fewSuffixes = 4
	stem := f.prefix + numberRanges(f.numbers)
	if len(f.numbers) > 1 {
		stem = f.prefix + "{" + numberRanges(f.numbers) + "}"
	}
	if len(f.suffixes) > fewSuffixes {
		return []string{stem + "{" + strings.Join(f.suffixes, ",") + "}"}
	}
	var names []string
	for _, suffix := range f.suffixes {
		names = append(names, stem+suffix)
	}
	return names
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// numberRanges gives, for example, "1-3,7".
func numberRanges(numbers []int) string {
	rest := slices.Sorted(slices.Values(numbers))
	var ranges []string
	for len(rest) > 0 {
		length := 1
		for length < len(rest) && rest[length] == rest[0]+length {
			length++
		}
		text := fmt.Sprint(rest[0])
		if length > 1 {
			text += fmt.Sprint("-", rest[length-1])
		}
		ranges = append(ranges, text)
		rest = rest[length:]
	}
	return strings.Join(ranges, ",")
}
