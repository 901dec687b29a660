// Package suggest words the error for a name that does not exist, and offers the one that was probably meant.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	mostListed  = 32  // names in one message; more would bury it
	longestName = 200 // bytes; anything longer is no slip of the finger, and costly to compare
)

// Nearest returns the valid name closest to name, ignoring case, spaces, dashes and underscores.
// It returns "" when none is close enough to be a slip.
func Nearest(name string, valid []string) string {
	if len(name) > longestName {
		return ""
	}
	typed := fold(name)
	best, bestDistance := "", min(max(2, len(typed)/3), len(typed)-1)+1
	for _, candidate := range valid {
		if d := distance(typed, fold(candidate)); d < bestDistance || d == bestDistance && best != "" && candidate < best {
			best, bestDistance = candidate, d
		}
	}
	return best
}

// Variable is Nearest for a name in a program. Any of hundreds of unrelated names could be meant there, so it allows
// one slip for every four letters, and none in a very short name.
func Variable(name string, known []string) string {
	const shortest, lettersPerSlip = 3, 4
	nearest := Nearest(name, known)
	typed, meant := fold(name), fold(nearest)
	if nearest == name || min(len(typed), len(meant)) < shortest || distance(typed, meant) > max(1, max(len(typed), len(meant))/lettersPerSlip) {
		return ""
	}
	return nearest
}

// Unknown returns the error for a name that is not among the valid ones. Kind says what it names, such as "option".
func Unknown(kind, name string, valid []string) error {
	return fmt.Errorf("unknown %s %.200q%s", kind, name, Hint(name, valid))
}

// Hint returns the end of a message about a wrong name: the nearest valid one, or else a list of them.
func Hint(name string, valid []string) string {
	if nearest := Nearest(name, valid); nearest != "" {
		return fmt.Sprintf(" (did you mean %q?)", nearest)
	}
	if len(valid) == 0 {
		return ""
	}
	listed := slices.Clone(valid[:min(len(valid), mostListed)])
	if more := len(valid) - len(listed); more > 0 {
		listed = append(listed, fmt.Sprintf("and %d more", more))
	}
	return " (valid: " + strings.Join(listed, ", ") + ")"
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// distance is the edit distance, except that swapping two neighbours, the commonest slip, counts as one edit.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d != 2 || len(a) != len(b) {
		return d
	}
	for i := range len(a) - 1 {
		if a[i] == b[i+1] && a[i+1] == b[i] && a[:i] == b[:i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return d
}
