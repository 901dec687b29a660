package protocol

import (
	"bytes"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"
)

func samples() []*Request {
	id := TaskID{Job: 7, Task: 3}
	return []*Request{
		{Ping: true},
		{Wait: &Wait{ID: "job", First: 1}},
		{Log: &Page{ID: "job", After: 9}},
		{Heartbeat: &Heartbeat{Identity{"w", 1}, Experience{Load: 0.5, Uptime: time.Hour}}},
		submission(func(*Submit) {}),
		{Sync: &Sync{
			Identity:        Identity{"w", 1},
			Characteristics: Characteristics{Slots: 2, Services: []string{"fft"}},
			Answers:         []Answer{{ID: id, Result: Failure("no %s", "luck"), Runtime: time.Second}},
			Holding:         []Held{{ID: id, Age: time.Minute}},
		}},
	}
}

func submission(change func(*Submit)) *Request {
	spec := Spec{Work: Work{Service: "lua", Code: []byte{1}}, Mode: Adaptive, Target: 0.9}
	submit := Submit{ID: "job", Spec: &spec, Tasks: 2, First: 1, Inputs: [][]byte{{1}, {2}}}
	change(&submit)
	return &Request{Submit: &submit}
}

func TestRequestsSurviveEncoding(t *testing.T) {
	for _, want := range samples() {
		data, _ := Encode(want)
		if got, err := DecodeRequest(data); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		data[0]++
		if _, err := DecodeRequest(data); err == nil || !strings.Contains(err.Error(), "version") {
			t.Errorf("a later version gave %v", err)
		}
	}
}

func TestLimitsHoldAtTheirEdge(t *testing.T) {
	huge := make([]byte, MaxPayload+1) // never touched, so it takes no memory
	for _, request := range []*Request{
		submission(func(s *Submit) { s.Inputs[1] = huge[:MaxPayload] }),
		submission(func(s *Submit) { s.Tasks = maxTasks }),
		submission(func(s *Submit) { s.Spec.Copies = MaxCopies }),
	} {
		if err := request.Check(); err != nil {
			t.Error(err)
		}
	}
	working := Characteristics{Slots: 1}
	for want, request := range map[string]*Request{
		"item 2 takes 268,435,457 bytes, past the limit of 256 MiB": submission(func(s *Submit) { s.Inputs[1] = huge }),

		"what it captures":  submission(func(s *Submit) { s.Spec.Code = huge }),
		"100,000,000":       submission(func(s *Submit) { s.Tasks = maxTasks + 1 }),
		"do not fit":        submission(func(s *Submit) { s.Tasks = 1 }),
		"position 92":       submission(func(s *Submit) { s.First = math.MaxInt64 }),
		"first batch":       submission(func(s *Submit) { s.Spec = nil }),
		"a job's id":        submission(func(s *Submit) { s.ID = "a\x1b[2J" }),
		`mean "fast"`:       submission(func(s *Submit) { s.Spec.Mode = "fats" }),
		"got NaN":           submission(func(s *Submit) { s.Spec.Target = math.NaN() }),
		"below 1":           submission(func(s *Submit) { s.Spec.Target = 1 }),
		"from 1 to 1000":    submission(func(s *Submit) { s.Spec.Copies = MaxCopies + 1 }),
		"same has no":       submission(func(s *Submit) { s.Spec.SameRule = []byte{1} }),
		"one thing":         {Ping: true, Workers: true},
		"numbered from 1":   {Wait: &Wait{ID: "job"}},
		"4096 slots":        {Sync: &Sync{Characteristics: Characteristics{Slots: MaxSlots + 1}}},
		"a worker's name":   {Sync: &Sync{Characteristics: working}},
		"a result takes":    {Sync: &Sync{Characteristics: working, Answers: []Answer{{Result: Result{Value: huge}}}}},
		"negative duration": {Sync: &Sync{Characteristics: working, Answers: []Answer{{Runtime: -1}}}},
	} {
		if err := request.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Whatever the decoders accept must have a stable encoding, and whatever they do not must not make them panic.
func FuzzDecode(f *testing.F) {
	for _, request := range samples() {
		data, _ := Encode(request)
		f.Add(data)
	}
	data, _ := Encode(&Reply{Orders: &Orders{Start: []Assignment{{Input: []byte{1}}}, Work: map[int64]Work{1: {}}}})
	f.Add(data)
	f.Fuzz(func(t *testing.T, data []byte) {
		checkStable(t, data, DecodeRequest)
		checkStable(t, data, DecodeReply)
	})
}

func checkStable[M Request | Reply](t *testing.T, data []byte, decode func([]byte) (*M, error)) {
	message, err := decode(data)
	if err != nil {
		return
	}
	first, _ := Encode(message)
	if message, err = decode(first); err != nil {
		t.Fatalf("%x was accepted, but not once encoded again: %v", data, err)
	}
	if second, _ := Encode(message); !bytes.Equal(first, second) {
		t.Fatalf("%x became %x", first, second)
	}
}
