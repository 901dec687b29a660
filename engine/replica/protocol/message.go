// Package protocol is the vocabulary of the task runtime, and the messages that its processes exchange.
//
// Clients and workers ask, and the manager replies. The transport may lose any message, so every request is safe to
// send twice. A worker states all that it holds rather than what has changed, which lets each exchange repair
// whatever an earlier one lost.
package protocol

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"patina/engine/codec"
	"patina/engine/units"
)

const version = 1

const (
	// BatchBytes and BatchItems are where a sender stops adding to a message. A single payload may be larger.
	BatchBytes = 4 << 20
	BatchItems = 8192
	// MaxMessage leaves room for a job's code, a full batch and one more payload.
	MaxMessage = 2*MaxPayload + 4*BatchBytes
)

// A Request has exactly one field set.
type Request struct {
	Heartbeat *Heartbeat `cbor:",omitempty"` // gives Orders, without tasks
	Sync      *Sync      `cbor:",omitempty"` // gives Orders
	Submit    *Submit    `cbor:",omitempty"` // gives Job
	Wait      *Wait      `cbor:",omitempty"` // gives Job, Results and Shortage
	Log       *Page      `cbor:",omitempty"` // gives Attempts and Next
	Jobs      *Page      `cbor:",omitempty"` // gives Jobs and Next
	Job       string     `cbor:",omitempty"` // gives the Job of this ID
	Cancel    string     `cbor:",omitempty"` // stops the job of this ID
	Trust     string     `cbor:",omitempty"` // forgives the worker of this name its lost votes
	Workers   bool       `cbor:",omitempty"` // gives Workers
	Ping      bool       `cbor:",omitempty"`
}

// A Reply has the fields that its request calls for, or else Refusal or Later.
type Reply struct {
	Refusal  string    `cbor:",omitempty"`
	Later    bool      `cbor:",omitempty"` // the manager has just restarted, and waits for its workers: ask again
	Orders   *Orders   `cbor:",omitempty"`
	Job      Job       `cbor:",omitzero"`
	Results  []Result  `cbor:",omitempty"`
	Shortage string    `cbor:",omitempty"` // why the workers at hand cannot finish the job
	Attempts []Attempt `cbor:",omitempty"`
	Jobs     []Job     `cbor:",omitempty"`
	Workers  []Worker  `cbor:",omitempty"`
	Next     int64     `cbor:",omitempty"` // the After of the next page; 0 on the last
}

// A Heartbeat says that a worker lives. It is apart from Sync, which can take long.
type Heartbeat struct {
	Identity
	Experience
}

// A Sync registers a worker, hands in its answers, and asks for work.
type Sync struct {
	Identity
	Characteristics Characteristics
	Experience      Experience
	Answers         []Answer
	Holding         []Held  // every other task that it has: waiting, running or yet to be handed in
	Known           []int64 // the jobs whose Work it has
	Leaving         bool
}

// A Held is a task in a worker's hands.
type Held struct {
	_   struct{} `cbor:",toarray"`
	ID  TaskID
	Age time.Duration
}

// An Answer ends an attempt. It tells time by durations, since the clocks of two hosts differ.
type Answer struct {
	_        struct{} `cbor:",toarray"`
	ID       TaskID
	Result   Result
	TimedOut bool
	Runtime  time.Duration
	Age      time.Duration // since it ended
}

// Orders tell a worker what to do.
type Orders struct {
	Start     []Assignment   `cbor:",omitempty"`
	Work      map[int64]Work `cbor:",omitempty"` // for the jobs in Start that the worker does not know
	Cancel    []TaskID       `cbor:",omitempty"`
	Sync      bool           `cbor:",omitempty"` // there is more to say
	Heartbeat time.Duration
}

// An Assignment is a task with its input.
type Assignment struct {
	_     struct{} `cbor:",toarray"`
	ID    TaskID
	Input []byte
}

// A Submit carries the inputs of a job from position First on. The one that starts at 1 has the Spec.
type Submit struct {
	ID     string
	Digest []byte
	Spec   *Spec
	Tasks  int
	First  int
	Inputs [][]byte
	// AndWait asks for the reply of a Wait from 1 in place of a receipt. A brief job then costs one commit, not two.
	AndWait bool
}

// A Wait asks for the results of a job from position First up to the next gap. The reply comes when the job ends,
// or with the manager's next heartbeat.
type Wait struct {
	ID    string
	First int
}

// A Page asks for part of a long list: of one job, or of all if ID is empty.
type Page struct {
	ID    string
	After int64
}

// Encode returns a request or a reply as bytes, under the version of the protocol.
func Encode[M Request | Reply](message *M) ([]byte, error) { return codec.Marshal(version, message) }

// DecodeReply is the inverse of Encode.
func DecodeReply(data []byte) (*Reply, error) {
	var reply Reply
	if err := codec.Unmarshal(data, version, &reply); err != nil {
		return nil, fmt.Errorf("unreadable reply from the manager: %w", err)
	}
	return &reply, nil
}

// DecodeRequest is the inverse of Encode. A request that it returns is within the limits.
func DecodeRequest(data []byte) (*Request, error) {
	var request Request
	if err := codec.Unmarshal(data, version, &request); err != nil {
		return nil, fmt.Errorf("the manager cannot read the request: %w", err)
	}
	if err := request.Check(); err != nil {
		return nil, err
	}
	return &request, nil
}

// Check returns the reason why any manager would refuse the request, if there is one.
func (r *Request) Check() error {
	set := 0
	for _, isSet := range []bool{
		r.Heartbeat != nil, r.Sync != nil, r.Submit != nil, r.Wait != nil, r.Log != nil, r.Jobs != nil,
		r.Job != "", r.Cancel != "", r.Trust != "", r.Workers, r.Ping,
	} {
		if isSet {
			set++
		}
	}
	switch {
	case set != 1:
		return fmt.Errorf("a request must ask for one thing that the manager knows, not %d", set)
	case r.Sync != nil:
		return r.Sync.check()
	case r.Submit != nil:
		return r.Submit.check()
	case r.Wait != nil && r.Wait.First < 1:
		return fmt.Errorf("tasks are numbered from 1, not %d", r.Wait.First)
	}
	return nil
}

func (s *Sync) check() error {
	if slots := s.Characteristics.Slots; slots < 1 || slots > MaxSlots {
		return fmt.Errorf("a worker must have from 1 to %d slots, not %d", MaxSlots, slots)
	}
	if s.Characteristics.GPUs < 0 {
		return fmt.Errorf("a worker cannot have %d GPUs", s.Characteristics.GPUs)
	}
	for _, answer := range s.Answers {
		if err := CheckSize("a result", len(answer.Result.Value)); err != nil {
			return err
		}
		if answer.Runtime < 0 || answer.Age < 0 {
			return errors.New("an answer has a negative duration")
		}
	}
	return CheckName("a worker's name", s.Name)
}

func (s *Submit) check() error {
	switch {
	case s.Tasks > maxTasks:
		return fmt.Errorf("the job has %s tasks, past the limit of %s", units.Count(s.Tasks), units.Count(maxTasks))
	case s.Tasks < 0 || s.First < 1 || s.First-1 > s.Tasks-len(s.Inputs):
		return fmt.Errorf("%d inputs from position %d do not fit a job of %d tasks", len(s.Inputs), s.First, s.Tasks)
	case (s.Spec != nil) != (s.First == 1):
		return errors.New("the first batch of a job, and no other, must describe it")
	}
	for i, input := range s.Inputs {
		if len(input) > MaxPayload {
			return CheckSize(fmt.Sprintf("item %d", s.First+i), len(input))
		}
	}
	var specErr error
	if s.Spec != nil {
		specErr = s.Spec.Check()
	}
	return cmp.Or(CheckName("a job's id", s.ID), specErr)
}
