package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"patina/engine/suggest"
	"patina/engine/units"
)

// The limits of the runtime.
const (
	MaxPayload = 256 << 20 // bytes of one input, of one result, or of a job's code
	maxTasks   = 100_000_000
	MaxSlots   = 4096
	MaxCopies  = 1000
	maxName    = 200 // bytes
)

// A Mode says how many copies of a task run.
type Mode string

// The modes.
const (
	Adaptive  Mode = "adaptive"  // as many as it takes to reach the job's target, while slots are spare
	Fast      Mode = "fast"      // one, and another if its worker is lost
	Resilient Mode = "resilient" // as many as it takes for two workers to agree
)

// Modes lists the modes by name, the default first.
func Modes() []string { return []string{string(Adaptive), string(Fast), string(Resilient)} }

// Hardware is what a worker has, or the least that a job needs.
type Hardware struct {
	Cores  int
	Memory uint64 // bytes
	GPUs   int
}

// Covers reports whether h has all that is needed.
func (h Hardware) Covers(needed Hardware) bool {
	return h.Cores >= needed.Cores && h.Memory >= needed.Memory && h.GPUs >= needed.GPUs
}

// Work is the part of a job that a worker needs.
type Work struct {
	Service string
	Code    []byte        // opaque; empty for a service that needs none
	Timeout time.Duration // of one attempt; 0 for none
	Seed    uint64
}

// A Spec is all of a job but its inputs. The job log stores it, so a field may be added but not renamed.
type Spec struct {
	Work
	Mode   Mode
	Target float64 // the wanted chance that some copy of a task survives, in adaptive mode
	Needs  Hardware
	Build  string // if set, only workers of this build can run the code
	Copies int    // if positive, the copies that each task starts with
	// CopiesRule and SameRule are opaque code for the manager. The first replaces Copies, the second equality of results.
	CopiesRule, SameRule []byte
}

// Check returns the reason why no pool could run the job, if there is one.
func (s *Spec) Check() error {
	switch {
	case !slices.Contains(Modes(), string(s.Mode)):
		return suggest.Unknown("mode", string(s.Mode), Modes())
	case !(s.Target >= 0 && s.Target < 1):
		return fmt.Errorf("target must be at least 0 and below 1, which no number of copies reaches; got %g", s.Target)
	case s.Timeout < 0:
		return fmt.Errorf("timeout must be positive, got %s", s.Timeout)
	case s.Copies < 0 || s.Copies > MaxCopies:
		return fmt.Errorf("copies must be from 1 to %d, got %d", MaxCopies, s.Copies)
	case len(s.SameRule) > 0 && s.Mode != Resilient:
		return errors.New(`same has no effect unless mode is "resilient", the one mode that compares results`)
	}
	return cmp.Or(
		CheckName("service", s.Service),
		CheckSize("the function with what it captures", len(s.Code)+len(s.CopiesRule)+len(s.SameRule)),
	)
}

// CheckSize refuses a payload past MaxPayload.
func CheckSize(what string, size int) error {
	if size <= MaxPayload {
		return nil
	}
	return fmt.Errorf("%s takes %s bytes, past the limit of 256 MiB: pass large data through a file", what, units.Count(size))
}

// CheckName refuses a name that would not print as one word.
func CheckName(what, name string) error {
	odd := func(r rune) bool { return r == ' ' || r == unicode.ReplacementChar || !unicode.IsPrint(r) }
	if name == "" || len(name) > maxName || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("%s must be 1 to %d printable characters without spaces, got %.40q", what, maxName, name)
	}
	return nil
}

// A Job is the state of a job, as the manager keeps it.
type Job struct {
	Number  int64  // the manager's key: the microsecond of submission, so that no two logs use the same
	ID      string // chosen by the client
	Digest  []byte // of the spec and the inputs; tells a repeated submission from another job of the same ID
	Service string
	Mode    Mode
	Kind    int64 // equal for jobs that run the same code

	Tasks    int
	Received int // tasks whose input has arrived
	Done     int // tasks that have a result, errors included
	Failed   int // tasks whose result is an error

	Runtime             time.Duration // of a task, estimated; 0 while unknown
	Submitted, Finished float64       // Unix seconds; Finished is 0 until then
	Problem             string        // why the job was stopped short, if it was
}

// Ended reports whether the job needs no more work.
func (j Job) Ended() bool { return j.Done == j.Tasks || j.Problem != "" }

// State is one word for where the job stands.
func (j Job) State() string {
	switch {
	case j.Problem != "":
		return "stopped"
	case j.Done == j.Tasks:
		return "done"
	case j.Received < j.Tasks:
		return "arriving"
	}
	return "running"
}

// A TaskID names a task by its job's number and its position, from 1.
type TaskID struct {
	_    struct{} `cbor:",toarray"`
	Job  int64
	Task int
}

// A Result is what a task gave: a value, or the text of an error.
type Result struct {
	_      struct{} `cbor:",toarray"`
	Failed bool
	Value  []byte
}

// Failure returns the result of a task that ended in an error.
func Failure(format string, args ...any) Result {
	return Result{Failed: true, Value: fmt.Appendf(nil, format, args...)}
}

// An Outcome says how an attempt ended.
type Outcome string

// The outcomes. Of a task's attempts, at most one is Done or Failed.
const (
	Done      Outcome = "done"      // its value is the task's result
	Failed    Outcome = "error"     // its error is the task's result
	Agreed    Outcome = "agreed"    // it confirmed the result
	Outvoted  Outcome = "outvoted"  // two other workers agreed on something else
	Disputed  Outcome = "disputed"  // no two workers agreed
	Cancelled Outcome = "cancelled" // it was no longer needed
	Lost      Outcome = "lost"      // its worker died or fell silent
	TimedOut  Outcome = "timeout"
)

// An Attempt is one copy of a task on one worker: a line of the log.
type Attempt struct {
	_             struct{} `cbor:",toarray"`
	Job           string
	Task          int
	Worker        string
	Start, Finish float64 // Unix seconds on the manager's clock
	Outcome       Outcome
}

// UnixSeconds returns a moment as the log writes it.
func UnixSeconds(t time.Time) float64 { return float64(t.UnixMicro()) / 1e6 }
