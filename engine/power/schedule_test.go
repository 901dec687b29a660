package power

import (
	"math"
	"slices"
	"testing"
	"time"

	"patina/engine/internal/testkit"
)

func TestScheduleFollowsTheLocalClock(t *testing.T) {
	rules := []Rule{
		{Months: []int{11, 12, 1, 2, 3}, Weekdays: []int{1, 2, 3, 4, 5}, Hours: []int{17, 18, 19}, Watts: 80},
		{Months: []int{12}, Hours: []int{19}, Watts: 90},
		{Weekdays: []int{7}, Hours: []int{1, 2}, Watts: 120}, // when clocks change
	}
	for _, name := range []string{"America/Chicago", "Asia/Kathmandu"} {
		zone, s := testkit.Must(time.LoadLocation(name)), testkit.Must(NewSchedule(100, rules, name))
		byHand := func(local time.Time) float64 {
			switch month, day, hour := local.Month(), local.Weekday(), local.Hour(); {
			case (month >= time.November || month <= time.March) && day != time.Saturday && day != time.Sunday && hour >= 17 && hour < 20:
				return 80
			case month == time.December && hour == 19:
				return 90
			case day == time.Sunday && (hour == 1 || hour == 2):
				return 120
			}
			return 100
		}
		const start, quarter = 1704067200, 900
		origin := start - 1e9 - 0.3 // so that its sum with a time is rounded
		now := start - origin
		watts, next := s.At(origin, now), s.Next(origin, now)
		for unix := int64(start); unix < start+366*86400; unix += quarter {
			if now = float64(unix) - origin; now == next {
				if before := s.At(origin, math.Nextafter(now, 0)); before != watts || s.At(origin, now) == watts {
					t.Fatalf("%s: no change at %d, where one was announced", name, unix)
				}
				watts, next = s.At(origin, now), s.Next(origin, now)
			}
			if local := time.Unix(unix, 0).In(zone); watts != byHand(local) {
				t.Fatalf("at %v the budget is %g, want %g", local, watts, byHand(local))
			}
		}
	}
	if next := testkit.Must(NewSchedule(100, nil, "")).Next(0, 0); !math.IsInf(next, 1) {
		t.Errorf("a constant budget changes at %g", next)
	}
}

func TestCalendarText(t *testing.T) {
	for text, c := range map[string]struct {
		wheel cycle
		want  []int
	}{
		"Nov-Feb, july": {months(), []int{11, 12, 1, 2, 7}},
		"6-7":           {weekdays(), []int{6, 7}},
		"17:00-20:00":   {hours(), []int{17, 18, 19}},
		"22-24, 0-1, 5": {hours(), []int{22, 23, 0, 5}},
		"ju":            {months(), nil},
		"0":             {weekdays(), nil},
		"17:30-18:00":   {hours(), nil},
	} {
		if got, err := c.wheel.parse(text); !slices.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%q gives %v and error %v, want %v", text, got, err, c.want)
		}
	}
}

func FuzzCalendarText(f *testing.F) {
	for _, seed := range []string{"nov-feb", "mon,wed-fri", "22:00-06:00", "0-24"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, wheel := range []cycle{months(), weekdays(), hours()} {
			list, err := wheel.parse(text)
			if err != nil || len(list) == wheel.size {
				continue
			}
			again, err := wheel.parse(wheel.show(list))
			if err != nil || wheel.check(list) != nil || !slices.Equal(slices.Sorted(slices.Values(again)), slices.Sorted(slices.Values(list))) {
				t.Errorf("%q gives %v, which shows as %q", text, list, wheel.show(list))
			}
		}
	})
}
