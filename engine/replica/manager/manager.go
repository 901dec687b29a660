// Package manager is the process at the centre of a pool. It joins the link, the dispatcher and the job log.
//
// One goroutine serves all requests, in rounds. A round takes whatever arrived during the last one, and commits
// once: the busier the pool, the more tasks share each wait for the disk. No reply tells of anything uncommitted.
package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"patina/engine/replica/broker"
	"patina/engine/replica/dispatch"
	"patina/engine/replica/joblog"
	"patina/engine/replica/link"
	"patina/engine/replica/protocol"
)

const (
	// DefaultSilence is how long a worker may go unheard, unless Config says otherwise.
	DefaultSilence = 5 * time.Second
	leastSilence   = 100 * time.Millisecond
	longestRound   = 1024 // requests
)

// Config is what a manager needs.
type Config struct {
	Dir       string // holds the log, the URL and, by default, the token
	TokenFile string // made if it is missing
	// Site, if it has a URL, is a NATS server to join in place of embedding one as Broker says. Its Token is ignored.
	Site   link.Access
	Broker broker.Config
	dispatch.Config
	Ready func(url string) // called once requests are served
}

// Check returns the reason why the configuration is incomplete or unsafe, if there is one.
func (c *Config) Check() error {
	if c.Silence != 0 && c.Silence < leastSilence {
		return fmt.Errorf("the silence after which a worker counts as dead must be at least %s, got %s", leastSilence, c.Silence)
	}
	if c.Site.URL != "" {
		return nil
	}
	return c.Broker.Check()
}

type manager struct {
	log        *joblog.Log
	link       *link.Link
	dispatcher *dispatch.Dispatcher
	calls      chan call
	waits      []call
}

type call struct {
	*protocol.Request
	respond func(*protocol.Reply)
}

// Run serves a pool until ctx ends. It returns an error if it cannot start, or can no longer write its log.
func Run(ctx context.Context, config Config) (err error) {
	if err := config.Check(); err != nil {
		return err
	}
	log, err := joblog.Open(config.Dir)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, log.Close()) }()

	access := config.Site
	if access.Token, err = link.EnsureToken(cmp.Or(config.TokenFile, link.TokenFile(config.Dir))); err != nil {
		return err
	}
	if access.URL == "" {
		embedded, err := broker.Start(config.Broker, access.Token)
		if err != nil {
			return err
		}
		defer embedded.Close()
		access = link.Access{URL: embedded.URL(), Token: access.Token, InProcess: embedded}
	}
	return join(ctx, config, access, log)
}

func join(ctx context.Context, config Config, access link.Access, log *joblog.Log) error {
	pool, err := link.Dial(access)
	if err != nil {
		return err
	}
	defer pool.Close()
	if _, err := pool.Call(ctx, &protocol.Request{Ping: true}); err == nil {
		return fmt.Errorf("another manager already serves this token at %s", access.URL)
	}
	config.Silence = cmp.Or(config.Silence, DefaultSilence)
	m := &manager{log: log, link: pool, calls: make(chan call, longestRound)}
	m.dispatcher = dispatch.New(config.Config, log, time.Now())

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	err = pool.Serve(func(request *protocol.Request, respond func(*protocol.Reply)) {
		select {
		case m.calls <- call{request, respond}:
		case <-ctx.Done():
		}
	})
	if err = errors.Join(err, log.Err(), link.WriteURL(config.Dir, access.URL)); err != nil {
		return err
	}
	if config.Ready != nil {
		config.Ready(access.URL)
	}
	return m.serve(ctx)
}

func (m *manager) serve(ctx context.Context) error {
	ticker := time.NewTicker(m.dispatcher.Heartbeat())
	defer ticker.Stop()
	for {
		var err error
		select {
		case <-ctx.Done():
			m.dispatcher.SaveWorkers()
			return m.log.Commit()
		case first := <-m.calls:
			calls := []call{first}
			for range len(m.calls) {
				calls = append(calls, <-m.calls)
			}
			err = m.round(calls)
		case <-ticker.C:
			err = m.tick()
		}
		if err != nil {
			return err
		}
	}
}

func (m *manager) tick() error {
	m.dispatcher.SetTime(time.Now())
	if m.link.Connected() {
		m.dispatcher.Tick()
	} else {
		m.dispatcher.Unheard()
	}
	if err := m.round(nil); err != nil {
		return err
	}
	return cmp.Or(m.answerWaits(func(call) bool { return true }), m.link.Err())
}
