package power

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"patina/engine/report"
	"patina/engine/units"
)

// warnOfTwins points out names that are probably one app typed in two ways, which splits its sweep.
func (s *Profiles) warnOfTwins(ctx context.Context) {
	seen := map[string]string{}
	for _, app := range s.names {
		key := strings.ToLower(strings.TrimRight(norm.NFKC.String(app), ". "))
		if twin, ok := seen[key]; ok {
			report.Warnf(ctx, "%+q and %+q are fitted as two apps; if they are one, spell it the same in every row", twin, app)
			return
		}
		seen[key] = app
	}
}

func (s *Profiles) warnOfSuspects(ctx context.Context) {
	var suspects rowList
	for _, app := range s.names {
		p := s.byApp[app]
		for _, m := range p.sweep.rows {
			if doubt := p.doubt(m); doubt != "" {
				suspects.add(m.Row, fmt.Sprintf("%q: %s", app, doubt))
			}
		}
	}
	if suspects.count > 0 {
		report.Warnf(ctx, "kept %s that may be faulty: %s; profile:measurements() marks them", units.Plural(suspects.count, "row"), suspects)
	}
}

// A rowList words the first few of the rows that have something wrong.
type rowList struct {
	count int
	first []string
}

func (l *rowList) add(row int, fault string) {
	const mostShown = 5
	if l.count++; l.count <= mostShown {
		l.first = append(l.first, "row "+strconv.Itoa(row)+" ("+fault+")")
	}
}

func (l rowList) String() string {
	if more := l.count - len(l.first); more > 0 {
		return strings.Join(l.first, ", ") + " and " + units.Count(more) + " more"
	}
	return strings.Join(l.first, ", ")
}
