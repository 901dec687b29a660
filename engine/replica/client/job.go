package client

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"

	"patina/engine/replica/protocol"
	"patina/engine/report"
	"patina/engine/units"
)

const warnAfter = 2 * time.Second // of a job that cannot go on

// NewID returns an id that no other job has.
func NewID() string { return strings.ToLower(rand.Text()[:12]) }

// Submit returns once the job is in the manager's log. Submitting the same job under the same id again does nothing.
func (c *Client) Submit(ctx context.Context, id string, spec *protocol.Spec, inputs [][]byte) error {
	_, err := c.submit(ctx, id, spec, inputs, false)
	return err
}

// Run is Submit and then Wait, but quicker for a brief job.
func (c *Client) Run(ctx context.Context, id string, spec *protocol.Spec, inputs [][]byte, use Use) error {
	reply, err := c.submit(ctx, id, spec, inputs, true)
	if err != nil {
		return err
	}
	return c.collect(ctx, reply, use)
}

// submit returns the reply to the last batch.
func (c *Client) submit(ctx context.Context, id string, spec *protocol.Spec, inputs [][]byte, andWait bool) (*protocol.Reply, error) {
	batch := protocol.Submit{ID: id, Spec: spec, Tasks: len(inputs), First: 1, Inputs: inputs}
	err := (&protocol.Request{Submit: &batch}).Check()
	if err == nil {
		batch.Digest, err = digest(batch)
	}
	if err != nil {
		return nil, err
	}
	for {
		rest := inputs[batch.First-1:]
		batch.Inputs = firstBatch(rest)
		batch.AndWait = andWait && len(batch.Inputs) == len(rest)
		reply, err := c.ask(ctx, &protocol.Request{Submit: &batch})
		if err != nil {
			return nil, err
		}
		if len(batch.Inputs) == len(rest) {
			return reply, nil
		}
		batch.Spec, batch.First = nil, max(batch.First+len(batch.Inputs), min(reply.Job.Received, len(inputs))+1)
	}
}

func firstBatch(inputs [][]byte) [][]byte {
	count := 0
	for size := 0; count < min(len(inputs), protocol.BatchItems) && size < protocol.BatchBytes; count++ {
		size += len(inputs[count])
	}
	return inputs[:count]
}

func digest(job protocol.Submit) ([]byte, error) {
	spec, err := protocol.Encode(&protocol.Request{Submit: &protocol.Submit{Spec: job.Spec}})
	hash := sha256.New()
	hash.Write(spec)
	var length [8]byte
	for _, input := range job.Inputs {
		binary.BigEndian.PutUint64(length[:], uint64(len(input)))
		hash.Write(length[:])
		hash.Write(input)
	}
	return hash.Sum(nil), err
}

// Use is given each result of a job, in the order of its tasks. An error from it ends the wait.
type Use func(task int, result protocol.Result) error

// Wait returns after the last result of a job, or with an error if the job is stopped. It warns while the job
// cannot go on.
func (c *Client) Wait(ctx context.Context, id string, use Use) error {
	reply, err := c.ask(ctx, &protocol.Request{Wait: &protocol.Wait{ID: id, First: 1}})
	if err != nil {
		return err
	}
	return c.collect(ctx, reply, use)
}

// collect goes on from the reply to a first Wait.
func (c *Client) collect(ctx context.Context, reply *protocol.Reply, use Use) (err error) {
	var watch watch
	defer watch.end()
	for next := 1; err == nil; {
		job := reply.Job
		if job.Problem != "" {
			return fmt.Errorf("job %s stopped after %d of %s: %s", job.ID, job.Done, units.Plural(job.Tasks, "task"), job.Problem)
		}
		for _, result := range reply.Results {
			if err := use(next, result); err != nil {
				return err
			}
			next++
		}
		if next > job.Tasks {
			return nil
		}
		if job.Ended() && len(reply.Results) == 0 {
			return fmt.Errorf("the job log is damaged: task %d of job %s has lost its result", next, job.ID)
		}
		watch.see(ctx, reply)
		reply, err = c.ask(ctx, &protocol.Request{Wait: &protocol.Wait{ID: job.ID, First: next}})
	}
	return err
}

// A watch tells the user how a job goes.
type watch struct {
	progress report.Progress
	done     int
	obstacle string
	since    time.Time
	warned   bool
}

func (w *watch) see(ctx context.Context, reply *protocol.Reply) {
	job, obstacle := reply.Job, reply.Shortage
	if w.progress == nil {
		w.progress = report.Start(ctx, "tasks", job.Tasks)
	}
	w.progress.Add(job.Done - w.done)
	w.done = job.Done
	if job.Done == job.Received && job.Received < job.Tasks {
		obstacle = fmt.Sprintf("only %d of its %d items have arrived: submit it again under the same id", job.Received, job.Tasks)
	}
	if obstacle != w.obstacle {
		w.obstacle, w.since, w.warned = obstacle, time.Now(), false
	}
	if obstacle != "" && !w.warned && time.Since(w.since) >= warnAfter {
		w.warned = true
		report.Warnf(ctx, "job %s is waiting: %s", job.ID, obstacle)
	}
}

func (w *watch) end() {
	if w.progress != nil {
		w.progress.Done()
	}
}
