package power

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A cycle is one of the calendar's wheels.
type cycle struct {
	name        string
	first, size int
	words       []string // for each position; nil for the hours
	usage       string
}

func months() cycle {
	words := strings.Fields("january february march april may june july august september october november december")
	return cycle{"months", 1, len(words), words, `1 to 12, or names as in "nov-feb"`}
}

func weekdays() cycle {
	words := strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	return cycle{"weekdays", 1, len(words), words, `1 (Monday) to 7 (Sunday), or names as in "mon-fri"`}
}

func hours() cycle { return cycle{"hours", 0, 24, nil, `0 to 23, or whole hours as in "17:00-20:00"`} }

// ParseMonths reads months and ranges of them, as in "nov-feb, july". A range includes both ends.
func ParseMonths(text string) ([]int, error) { return months().parse(text) }

// ParseWeekdays reads weekdays and ranges of them, as in "mon-fri". A range includes both ends.
func ParseWeekdays(text string) ([]int, error) { return weekdays().parse(text) }

// ParseHours reads spans of the clock, as in "17:00-20:00, 22-6". A span stops at its second time.
func ParseHours(text string) ([]int, error) { return hours().parse(text) }

func (c cycle) parse(text string) ([]int, error) {
	var list []int
	for item := range strings.SplitSeq(strings.ToLower(text), ",") {
		start, stop, isRange := strings.Cut(item, "-")
		from := c.position(start)
		to := from
		if isRange {
			to = c.position(stop)
		}
		if from < 0 || to < 0 {
			return nil, fmt.Errorf("%.40q is not among the %s: they are %s", strings.TrimSpace(item), c.name, c.usage)
		}
		if isRange && c.words == nil {
			to += c.size - 1
		}
		for k := range (to-from+c.size)%c.size + 1 {
			if value := c.first + (from+k)%c.size; !slices.Contains(list, value) {
				list = append(list, value)
			}
		}
	}
	return list, nil
}

// position returns where on the wheel a name or number is, from 0, or -1.
func (c cycle) position(word string) int {
	const shortestName = 3
	word = strings.TrimSpace(word)
	last := c.first + c.size - 1
	if c.words == nil {
		word, last = strings.TrimSuffix(word, ":00"), c.size // midnight may be 24:00
	}
	if n, err := strconv.Atoi(word); err == nil && c.first <= n && n <= last {
		return (n - c.first) % c.size
	}
	return slices.IndexFunc(c.words, func(name string) bool { return len(word) >= shortestName && strings.HasPrefix(name, word) })
}

func (c cycle) check(list []int) error {
	for _, n := range list {
		if n < c.first || n >= c.first+c.size {
			return fmt.Errorf("%d is not among the %s: they are %s", n, c.name, c.usage)
		}
	}
	return nil
}

// show writes a list as parse reads it.
func (c cycle) show(list []int) string {
	has := func(position int) bool { return slices.Contains(list, c.first+(position+c.size)%c.size) }
	var spans []string
	for from := range c.size {
		if !has(from) || has(from-1) {
			continue
		}
		to := from
		for has(to + 1) {
			to++
		}
		switch {
		case c.words == nil:
			spans = append(spans, fmt.Sprintf("%02d:00-%02d:00", from, to%c.size+1))
		case to == from:
			spans = append(spans, c.words[from][:3])
		default:
			spans = append(spans, c.words[from][:3]+"-"+c.words[to%c.size][:3])
		}
	}
	if spans == nil {
		return "all " + c.name
	}
	return strings.Join(spans, ",")
}
