package manager

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"patina/engine/replica/dispatch"
	"patina/engine/replica/protocol"
)

// round serves some calls with at most one commit. Workers get their new tasks before it, and work meanwhile.
func (m *manager) round(calls []call) error {
	m.dispatcher.SetTime(time.Now())
	calls = slices.DeleteFunc(calls, m.apply)
	m.dispatcher.Schedule()
	m.dispatcher.Save()
	replies := make([]*protocol.Reply, len(calls))
	for i, c := range calls {
		replies[i] = m.reply(c.Request)
	}
	if err := m.log.Err(); err != nil {
		return err
	}
	for _, incarnation := range m.dispatcher.Nudges() {
		m.link.Nudge(incarnation)
	}
	for i, c := range calls {
		if !needsCommit(c) {
			c.respond(replies[i])
		}
	}
	if !slices.ContainsFunc(calls, needsCommit) && !slices.ContainsFunc(m.waits, m.isDue) {
		return nil // nobody is waiting for the disk, and the next tick commits
	}
	if err := m.answerWaits(m.isDue); err != nil {
		return err
	}
	for i, c := range calls {
		if needsCommit(c) {
			c.respond(replies[i])
		}
	}
	return nil
}

// needsCommit is false for a worker that only asks for tasks: running one that the log then loses does no harm.
func needsCommit(r call) bool {
	return r.Heartbeat == nil && (r.Sync == nil || len(r.Sync.Answers) > 0 || r.Sync.Leaving)
}

// apply makes the change that a call asks for. It reports whether the call needs no reply in this round.
func (m *manager) apply(c call) bool {
	var err error
	switch {
	case c.Sync != nil:
		err = m.dispatcher.Sync(c.Sync)
	case c.Submit != nil:
		if err = m.dispatcher.Submit(c.Submit); err == nil && c.Submit.AndWait {
			c.Request = &protocol.Request{Wait: &protocol.Wait{ID: c.Submit.ID, First: 1}}
			return m.apply(c)
		}
	case c.Cancel != "":
		m.dispatcher.Cancel(c.Cancel)
	case c.Trust != "":
		err = m.dispatcher.Trust(c.Trust)
	case c.Wait != nil:
		m.waits = append(m.waits, c)
		return true
	}
	switch {
	case errors.Is(err, dispatch.ErrSettling):
		c.respond(&protocol.Reply{Later: true})
	case err != nil:
		c.respond(&protocol.Reply{Refusal: err.Error()})
	}
	return err != nil
}

func (m *manager) reply(r *protocol.Request) *protocol.Reply {
	reply := &protocol.Reply{}
	switch {
	case r.Heartbeat != nil:
		reply.Orders = m.dispatcher.Beat(r.Heartbeat)
	case r.Sync != nil:
		reply.Orders = m.dispatcher.Orders(r.Sync)
	case r.Submit != nil:
		return m.job(r.Submit.ID)
	case r.Job != "" || r.Cancel != "":
		return m.job(r.Job + r.Cancel)
	case r.Log != nil:
		reply.Attempts, reply.Next = m.log.Attempts(*r.Log)
	case r.Jobs != nil:
		reply.Jobs, reply.Next = m.log.Jobs(r.Jobs.After)
	case r.Workers:
		reply.Workers, reply.Later = m.dispatcher.Workers(), m.dispatcher.Settling()
	}
	return reply
}

func (m *manager) job(id string) *protocol.Reply {
	job, found := m.dispatcher.Job(id)
	if !found {
		return &protocol.Reply{Refusal: fmt.Sprintf("the log has no job %.200q", id)}
	}
	return &protocol.Reply{Job: job}
}

func (m *manager) isDue(wait call) bool { return !m.dispatcher.Active(wait.Wait.ID) }

// answerWaits commits, and then replies to the waiting clients that are due.
func (m *manager) answerWaits(due func(call) bool) error {
	if err := m.log.Commit(); err != nil {
		return err
	}
	m.waits = slices.DeleteFunc(m.waits, func(c call) bool {
		if !due(c) {
			return false
		}
		reply := m.job(c.Wait.ID)
		reply.Results, reply.Shortage = m.log.Results(reply.Job.Number, c.Wait.First), m.dispatcher.Shortage(c.Wait.ID)
		if m.log.Err() == nil {
			c.respond(reply)
		}
		return true
	})
	return m.log.Err()
}
