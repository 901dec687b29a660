package power

import (
	"context"
	"errors"
	"fmt"

	"patina/engine/codec"
)

const profileVersion, scheduleVersion = 1, 1

// profilesWire holds the measurements by app. Fitting them again is quick, and checks them.
type profilesWire struct{ Runs map[string][]measurement }

// MarshalBinary encodes the profiles.
func (s *Profiles) MarshalBinary() ([]byte, error) {
	wire := profilesWire{make(map[string][]measurement, s.Len())}
	for app, p := range s.byApp {
		wire.Runs[app] = p.sweep.rows
	}
	return codec.Marshal(profileVersion, wire)
}

// UnmarshalBinary decodes and checks what MarshalBinary wrote.
func (s *Profiles) UnmarshalBinary(data []byte) error {
	var wire profilesWire
	if err := codec.Unmarshal(data, profileVersion, &wire); err != nil {
		return err
	}
	decoded, err := wire.profiles()
	if err != nil {
		return fmt.Errorf("damaged power profiles: %w", err)
	}
	*s = *decoded
	return nil
}

func (w profilesWire) profiles() (*Profiles, error) {
	kinds := map[bool]bool{}
	for _, rows := range w.Runs {
		if len(rows) == 0 {
			return nil, errors.New("an app has no runs")
		}
		for _, m := range rows {
			dual := m.Cap.GPU != 0 || m.GPUPower != 0
			if kinds[dual] = true; m.fault(dual) != "" {
				return nil, errors.New("a run cannot be right")
			}
		}
	}
	if len(kinds) != 1 {
		return nil, errors.New("they are empty, or mix single and double caps")
	}
	return newProfiles(context.Background(), w.Runs)
}

// MarshalBinary encodes the profile.
func (p *Profile) MarshalBinary() ([]byte, error) {
	return codec.Marshal(profileVersion, profilesWire{map[string][]measurement{p.app: p.sweep.rows}})
}

// UnmarshalBinary decodes and checks what MarshalBinary wrote.
func (p *Profile) UnmarshalBinary(data []byte) error {
	var all Profiles
	if err := all.UnmarshalBinary(data); err != nil {
		return err
	}
	if all.Len() != 1 {
		return fmt.Errorf("damaged power profile: it holds %d apps", all.Len())
	}
	*p = *all.byApp[all.names[0]]
	return nil
}

type scheduleWire struct {
	Base  float64
	Rules []Rule
	Zone  string
}

// MarshalBinary encodes the schedule.
func (s *Schedule) MarshalBinary() ([]byte, error) {
	return codec.Marshal(scheduleVersion, scheduleWire{s.base, s.rules, s.zone.String()})
}

// UnmarshalBinary decodes and checks what MarshalBinary wrote.
func (s *Schedule) UnmarshalBinary(data []byte) error {
	var wire scheduleWire
	if err := codec.Unmarshal(data, scheduleVersion, &wire); err != nil {
		return err
	}
	decoded, err := NewSchedule(wire.Base, wire.Rules, wire.Zone)
	if err != nil {
		return fmt.Errorf("damaged power schedule: %w", err)
	}
	*s = *decoded
	return nil
}
