package simcard

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// set checks and writes one record after the other, so a failure leaves the earlier ones written.
func (c configuring) set(assignments []string) {
	wanted := c.parseAssignments(assignments)
	before := c.nextBoot()
	c.printHeader("Next Boot", "New")
	var records []string
	for _, s := range c.settings {
		if value, given := wanted[s.name]; given {
			printRow(rowIndent, s.name, s.format(before[s.name]), s.format(value))
			records = append(records, s.record)
		}
	}
	c.confirm("Apply new Configuration?")
	for _, record := range slices.Compact(records) {
		c.writeRecord(record, wanted)
	}
	printDone()
}

func (c configuring) writeRecord(record string, wanted map[string]int) {
	const barLimitMB = 512
	values := c.nextBoot()
	written := map[string]int{}
	for _, s := range c.settings {
		value, given := wanted[s.name]
		if !given || s.record != record {
			continue
		}
		if !s.accepts(value) {
			c.failToApply("Illegal " + s.name + " parameter value")
		}
		written[s.name] = value
	}
	// The other side of the limit counts as it is stored, even if this call changes it later.
	maps.Copy(values, written)
	megabytes := (values["NUM_OF_VFS"] + 1) << values["LOG_BAR_SIZE"]
	if (record == "sriov" || record == "bar") && values["SRIOV_EN"] == 1 && megabytes > barLimitMB {
		c.failToApply("Illegal SRIOV parameter value: the total BAR size is too large")
	}
	c.Update(func(s *State) { s.Records++ })
	switch c.reach(Step(fmt.Sprint("record", c.State().Records))) {
	case Fail:
		c.failToApply("Failed to set configuration")
	case Lie:
		return
	}
	c.Update(func(s *State) {
		if s.Stored == nil {
			s.Stored = map[string]int{}
		}
		maps.Copy(s.Stored, written)
	})
}

// parseAssignments stops at an unknown or repeated name, before anything is written.
func (c configuring) parseAssignments(words []string) map[string]int {
	wanted := map[string]int{}
	for _, word := range words {
		name, text, _ := strings.Cut(word, "=")
		at := slices.IndexFunc(c.settings, func(s setting) bool { return s.name == name })
		if at < 0 {
			c.fail("Device doesn't support %s configuration", name)
		}
		if _, repeated := wanted[name]; repeated {
			c.fail("Duplicate parameter, %s.", name)
		}
		value, ok := c.settings[at].parse(text)
		if !ok {
			c.fail("Failed to parse %s", word)
		}
		wanted[name] = value
	}
	return wanted
}
