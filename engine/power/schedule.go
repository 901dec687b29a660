package power

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"
	_ "time/tzdata" // a compute node may have no zone files

	"patina/engine/units"
)

// A Rule sets the budget at certain hours. An empty list means all.
type Rule struct {
	Months   []int // 1 to 12
	Weekdays []int // 1 for Monday to 7 for Sunday
	Hours    []int // 0 to 23: 17 stands for 17:00 to 18:00
	Watts    float64
}

// A Schedule is a budget that follows the local calendar. It never changes.
type Schedule struct {
	base        float64
	rules       []Rule
	zone        *time.Location
	watts       [12][7][24]float64
	least, most float64
}

// NewSchedule returns the budget that is base unless a rule applies. Where several do, the lowest holds.
// The zone is an IANA name, or "" for UTC.
func NewSchedule(base float64, rules []Rule, zone string) (*Schedule, error) {
	if !(base >= 0) {
		return nil, fmt.Errorf("base must be 0 or more watts, not %g", base)
	}
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" { // which would differ from host to host
		return nil, fmt.Errorf(`unknown timezone %.60q: use a name such as "Europe/Paris" or "UTC"`, zone)
	}
	for i, r := range rules {
		if err := r.check(); err != nil {
			return nil, fmt.Errorf("rule %d: %w", i+1, err)
		}
	}
	s := &Schedule{base: base, rules: slices.Clone(rules), zone: location, least: math.Inf(1)}
	for month := range s.watts {
		for day := range s.watts[month] {
			for hour := range s.watts[month][day] {
				watts := s.byRules(month+1, day+1, hour)
				s.watts[month][day][hour], s.least, s.most = watts, min(s.least, watts), max(s.most, watts)
			}
		}
	}
	return s, nil
}

func (r Rule) check() error {
	if !(r.Watts >= 0) {
		return fmt.Errorf("watts must be 0 or more, not %g", r.Watts)
	}
	return cmp.Or(months().check(r.Months), weekdays().check(r.Weekdays), hours().check(r.Hours))
}

func (s *Schedule) byRules(month, weekday, hour int) float64 {
	has := func(list []int, x int) bool { return len(list) == 0 || slices.Contains(list, x) }
	watts, ruled := s.base, false
	for _, r := range s.rules {
		if has(r.Months, month) && has(r.Weekdays, weekday) && has(r.Hours, hour) && (!ruled || r.Watts < watts) {
			watts, ruled = r.Watts, true
		}
	}
	return watts
}

// Range returns the lowest and the highest budget. Each comes back every year.
func (s *Schedule) Range() (least, most float64) { return s.least, s.most }

// At returns the budget t seconds after origin, which is in Unix seconds.
func (s *Schedule) At(origin, t float64) float64 {
	watts, _ := s.during(second(origin, t))
	return watts
}

// Next returns the first time after t at which the budget changes, on the same clock, or infinity.
func (s *Schedule) Next(origin, t float64) float64 {
	if s.least == s.most {
		return math.Inf(1)
	}
	now := second(origin, t)
	current, _ := s.during(now)
	for end := now + 2*units.Year; now < end; {
		watts, left := s.during(now)
		if watts != current {
			return float64(now) - origin
		}
		now += left
	}
	return math.Inf(1)
}

// during returns the budget in a Unix second, and the seconds left of that local hour.
func (s *Schedule) during(unix int64) (watts float64, left int64) {
	local := time.Unix(unix, 0).In(s.zone)
	hour, minute, second := local.Clock()
	return s.watts[local.Month()-1][(local.Weekday()+6)%7][hour], int64(3600 - 60*minute - second)
}

// second returns the Unix second that holds t. It compares as Next computes, so that rounding cannot make At
// miss a change that Next announced.
func second(origin, t float64) int64 {
	unix := math.Floor(origin + t)
	if unix+1-origin <= t {
		unix++
	} else if unix-origin > t {
		unix--
	}
	return int64(unix)
}

func (s *Schedule) String() string {
	text := fmt.Sprintf("budget of %s (%s)", units.Format(s.base, "W"), s.zone)
	for _, r := range s.rules {
		text += fmt.Sprintf("\n  %s: %s, %s, %s", units.Format(r.Watts, "W"),
			months().show(r.Months), weekdays().show(r.Weekdays), hours().show(r.Hours))
	}
	return text
}
