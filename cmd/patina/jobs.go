package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/spf13/cobra"

	"patina/engine/frame"
	"patina/engine/replica/client"
	"patina/engine/replica/joblog"
	"patina/engine/replica/protocol"
)

// A history is a pool's log: through its manager, or from its folder while none runs.
type history interface {
	Jobs(ctx context.Context) ([]protocol.Job, error)
	Log(ctx context.Context, id string) ([]protocol.Attempt, error)
	Close()
}

func jobsCommand() *cobra.Command {
	var pool poolFlags
	var workers bool
	command := &cobra.Command{
		Use:   "jobs [ID]",
		Short: "Show the jobs of a pool, or the attempts of one",
		Long:  "Shows the jobs of a pool, or the attempts of the job with that ID. The manager need not be running.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if workers && len(args) > 0 {
				return wrongCallf("--workers takes no ID")
			}
			log, err := pool.history(command.Context())
			if err != nil {
				return err
			}
			defer log.Close()
			rows, err := tabulate(command.Context(), log, args, workers)
			if err == nil {
				fmt.Println(rows.Layout(math.MaxInt32, math.MaxInt32))
			}
			return err
		},
	}
	pool.declare(command.Flags(), "the pool's `URL`, in place of the folder's")
	command.Flags().BoolVar(&workers, "workers", false, "show the workers instead")
	return command
}

func (p *poolFlags) history(ctx context.Context) (history, error) {
	if p.access.URL == "" {
		if log, err := joblog.Read(p.dir); !errors.Is(err, joblog.ErrLocked) {
			return log, err
		}
	}
	access, err := p.locate()
	if err != nil {
		return nil, err
	}
	return client.Connect(ctx, access)
}

func tabulate(ctx context.Context, log history, ids []string, workers bool) (*frame.Frame, error) {
	switch manager, running := log.(*client.Client); {
	case workers && !running:
		return nil, errors.New("no manager is running, so there are no workers to show")
	case workers:
		list, err := manager.Workers(ctx)
		return client.WorkerFrame(list), err
	case len(ids) > 0:
		attempts, err := log.Log(ctx, ids[0])
		return client.LogFrame(attempts), err
	}
	jobs, err := log.Jobs(ctx)
	return client.JobFrame(jobs), err
}
