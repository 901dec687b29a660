// Package client submits jobs to a pool and collects their results. Every call rides out a restart of the manager
// or of NATS, and ends early only if its context does.
package client

import (
	"context"
	"errors"
	"slices"
	"time"

	"patina/engine/replica/link"
	"patina/engine/replica/protocol"
)

const greetingTime = 2 * time.Second // in which a manager that is just starting should answer

// errClosed is what every call gives after Close.
var errClosed = errors.New("the pool is closed")

// A Client is a connection to a pool. It is safe for concurrent use.
type Client struct {
	link  *link.Link
	url   string
	alive context.Context
	abort context.CancelCauseFunc
}

// Connect joins a pool. Unlike the later calls, it does not wait for a manager that is not there.
func Connect(ctx context.Context, access link.Access) (*Client, error) {
	pool, err := link.Dial(access)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	_ = link.Persist(ctx, func() error {
		if _, err = pool.Call(ctx, &protocol.Request{Ping: true}); time.Since(began) > greetingTime {
			return nil
		}
		return err
	})
	if err != nil {
		pool.Close()
		return nil, err
	}
	c := &Client{link: pool, url: access.URL}
	c.alive, c.abort = context.WithCancelCause(context.Background())
	return c, nil
}

// URL returns where the pool is.
func (c *Client) URL() string { return c.url }

// Close leaves the pool. Jobs go on.
func (c *Client) Close() { c.Abort(errClosed) }

// Abort is Close, with the error that calls then give.
func (c *Client) Abort(cause error) {
	c.abort(cause)
	c.link.Close()
}

// Err returns why the client can no longer be used, or nil while it can.
func (c *Client) Err() error { return context.Cause(c.alive) }

func (c *Client) ask(ctx context.Context, request *protocol.Request) (reply *protocol.Reply, err error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	err = link.Persist(ctx, func() (err error) { reply, err = c.link.Call(ctx, request); return err })
	if err != nil && c.Err() != nil {
		return nil, c.Err()
	}
	return reply, err
}

// askAbout sends a request about a job or a worker, whose name is checked first.
func (c *Client) askAbout(ctx context.Context, what, name string, request *protocol.Request) (protocol.Job, error) {
	if err := protocol.CheckName(what, name); err != nil {
		return protocol.Job{}, err
	}
	reply, err := c.ask(ctx, request)
	if err != nil {
		return protocol.Job{}, err
	}
	return reply.Job, nil
}

// Job returns the state of a job.
func (c *Client) Job(ctx context.Context, id string) (protocol.Job, error) {
	return c.askAbout(ctx, "a job's id", id, &protocol.Request{Job: id})
}

// Cancel stops a job, unless it has ended.
func (c *Client) Cancel(ctx context.Context, id string) error {
	_, err := c.askAbout(ctx, "a job's id", id, &protocol.Request{Cancel: id})
	return err
}

// Trust forgives a worker the votes that it has lost, so that it gets tasks again.
func (c *Client) Trust(ctx context.Context, worker string) error {
	_, err := c.askAbout(ctx, "a worker's name", worker, &protocol.Request{Trust: worker})
	return err
}

// Workers returns the workers that the manager has heard from, by name.
func (c *Client) Workers(ctx context.Context) ([]protocol.Worker, error) {
	reply, err := c.ask(ctx, &protocol.Request{Workers: true})
	if err != nil {
		return nil, err
	}
	return reply.Workers, nil
}

// Services returns the names of the services that living workers offer, sorted.
func (c *Client) Services(ctx context.Context) ([]string, error) {
	workers, err := c.Workers(ctx)
	var services []string
	for _, w := range workers {
		if w.State == protocol.Working {
			services = append(services, w.Services...)
		}
	}
	slices.Sort(services)
	return slices.Compact(services), err
}

// Jobs returns all jobs, oldest first.
func (c *Client) Jobs(ctx context.Context) ([]protocol.Job, error) {
	var page protocol.Page
	return gather(ctx, c, &protocol.Request{Jobs: &page}, &page, func(r *protocol.Reply) []protocol.Job { return r.Jobs })
}

// Log returns the attempts that have ended: of one job, or of all if id is empty.
func (c *Client) Log(ctx context.Context, id string) ([]protocol.Attempt, error) {
	if id != "" {
		if _, err := c.Job(ctx, id); err != nil {
			return nil, err
		}
	}
	page := protocol.Page{ID: id}
	return gather(ctx, c, &protocol.Request{Log: &page}, &page, func(r *protocol.Reply) []protocol.Attempt { return r.Attempts })
}

// gather repeats a request, turning its page, and joins the parts of the replies.
func gather[T any](
	ctx context.Context, c *Client, request *protocol.Request, page *protocol.Page, part func(*protocol.Reply) []T,
) (all []T, err error) {
	for {
		reply, err := c.ask(ctx, request)
		if err != nil {
			return nil, err
		}
		all = append(all, part(reply)...)
		if page.After = reply.Next; page.After == 0 {
			return all, nil
		}
	}
}
