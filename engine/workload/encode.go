package workload

import (
	"fmt"
	"math"

	"patina/engine/codec"
	"patina/engine/frame"
)

const wireVersion = 1

type wire struct {
	Submit, Runtime, Limit []float64
	Size                   []int32
	Further                *frame.Frame
	Source                 Source
	Period                 float64
}

// MarshalBinary encodes the workload, so that equal ones give equal bytes.
func (w *Workload) MarshalBinary() ([]byte, error) {
	return codec.Marshal(wireVersion, wire{
		Submit: w.jobs.Submit, Runtime: w.jobs.Runtime, Limit: w.givenLimits(), Size: w.jobs.Size,
		Further: frame.Must(w.jobs.Further...), Source: w.source, Period: w.period,
	})
}

// UnmarshalBinary decodes what MarshalBinary gave, and checks it as Build does.
func (w *Workload) UnmarshalBinary(data []byte) error {
	var in wire
	if err := codec.Unmarshal(data, wireVersion, &in); err != nil {
		return err
	}
	jobs := Jobs{Submit: in.Submit, Size: in.Size, Runtime: in.Runtime, Limit: in.Limit}
	if in.Further != nil {
		jobs.Further = in.Further.Columns()
	}
	built, err := Build(jobs, in.Source)
	if err != nil {
		return fmt.Errorf("damaged workload: %w", err)
	}
	if in.Period != 0 && (!(in.Period > 0) || math.IsInf(in.Period, 0) || built.Len() == 0) {
		return fmt.Errorf("damaged workload: %d jobs cannot repeat every %g seconds", built.Len(), in.Period)
	}
	built.period = in.Period
	*w = *built
	return nil
}
