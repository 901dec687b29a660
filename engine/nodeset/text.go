package nodeset

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// String shows the set as users number nodes, from 1: "1-4 9".
func (s Set) String() string { return s.Text(1) }

// Text shows the set as ranges, with the lowest possible node called first.
func (s Set) Text(first int32) string {
	text := make([]byte, 0, 64)
	for i, r := range s {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(r.Lo+first), 10)
		if r.Hi-r.Lo > 1 {
			text = strconv.AppendInt(append(text, '-'), int64(r.Hi-1+first), 10)
		}
	}
	return string(text)
}

// Parse reads what String writes, in any order, and with commas as well as spaces between ranges.
func Parse(text string) (Set, error) {
	var runs []Run
	for field := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == ' ' || r == ',' }) {
		from, to, isRange := strings.Cut(field, "-")
		if !isRange {
			to = from
		}
		lo, loErr := strconv.ParseInt(from, 10, 32)
		hi, hiErr := strconv.ParseInt(to, 10, 32)
		if loErr != nil || hiErr != nil || lo < 1 || hi < lo {
			return nil, fmt.Errorf(`%.40q is not a set of nodes: number them from 1, as in "1-4 9"`, text)
		}
		runs = append(runs, Run{int32(lo - 1), int32(hi)})
	}
	return Join(runs), nil
}

// Join makes a set of runs that may overlap and come in any order. It reuses their memory.
func Join(runs []Run) Set {
	slices.SortFunc(runs, func(a, b Run) int { return cmp.Compare(a.Lo, b.Lo) })
	set := Set(runs[:0])
	for _, r := range runs {
		set = set.Append(r.Lo, r.Hi)
	}
	return set
}
