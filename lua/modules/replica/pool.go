package replica

import (
	"context"
	"time"

	"patina/engine/frame"
	"patina/engine/replica/client"
	"patina/engine/replica/pool"
	"patina/lua/bind"
)

// cancelTime is how long an interrupted map tries to stop its job.
const cancelTime = time.Second

// A handle is a pool as Lua holds it.
type handle struct {
	*client.Client
	local *pool.Pool // nil for one that was joined
}

func (h *handle) String() string {
	if h.Err() != nil {
		return "closed pool"
	}
	return "pool at " + h.URL()
}

var poolClass = &bind.Class[*handle]{
	Name: "replica.Pool",
	Doc:  "A manager with its workers. Its methods wait for a manager that is away, until Ctrl-C.",
	Fields: []bind.Field[*handle]{
		{Name: "url", Kind: bind.String, Doc: "Where others reach the pool.", Get: func(h *handle) any { return h.URL() }},
		{
			Name: "dir", Kind: bind.String, Doc: "The folder of the log and the token; nil for a pool that was joined.",
			Get: ifLocal(func(p *pool.Pool) any { return p.Dir() }),
		},
		{
			Name: "pid", Kind: bind.Integer, Doc: "The manager's process id; nil for a pool that was joined.",
			Get: ifLocal(func(p *pool.Pool) any { return p.ManagerPID() }),
		},
	},
	Methods: []bind.Method[*handle]{{
		Name: "map",
		Doc: "Runs a task for each item, and gives the results by index and the errors by index. " +
			"A task may run more than once, but has one result. Ctrl-C stops the job, unless it was given an id.",
		Example: `local pool = replica.start{ workers = 2 }
local roots, errors = pool:map(math.sqrt, { 4, "nine" }, { mode = "resilient" })
print(roots[1], errors[2])
pool:close()`,
		Params: jobParams, Options: jobOptions, Returns: resultsAndErrors, Run: mapItems,
	}, {
		Name: "submit",
		Doc:  "Is like map, but gives the job as soon as it is safe in the log.",
		Example: `local pool = replica.start{ workers = 1 }
local job = pool:submit("sort", { { 3, 1, 2 } })
print(job.id, table.concat(job:wait()[1], " "))
pool:close()`,
		Params: jobParams, Options: jobOptions, Returns: bind.Of[*job](),
		Run: submit,
	}, {
		Name:    "job",
		Doc:     "Finds a job again, be it running or done.",
		Params:  []bind.Param{{Name: "id", Kind: bind.String, Doc: "The job's id."}},
		Returns: bind.Of[*job](),
		Run: func(c *bind.Call, h *handle) (any, error) {
			found, err := h.Job(c.Context(), c.String("id"))
			return &job{h.Client, found.ID, found.Tasks}, err
		},
	}, {
		Name:    "jobs",
		Doc:     "Lists the jobs: id, state, service, mode, tasks, done, errors, runtime (of a task), submitted, elapsed.",
		Returns: bind.Of[*frame.Frame](),
		Run: func(c *bind.Call, h *handle) (any, error) {
			jobs, err := h.Jobs(c.Context())
			return client.JobFrame(jobs), err
		},
	}, {
		Name: "workers",
		Doc: "Lists the workers. The columns are name, state, host, pid, slots, completed, failures, outvoted, mttf, " +
			"cores, frequency, memory, gpus, load, free_memory, uptime and throughput (tasks a second).",
		Returns: bind.Of[*frame.Frame](),
		Run: func(c *bind.Call, h *handle) (any, error) {
			workers, err := h.Workers(c.Context())
			return client.WorkerFrame(workers), err
		},
	}, {
		Name:    "log",
		Doc:     "Lists the attempts that have ended: job, task, worker, start, finish, runtime, outcome.",
		Params:  []bind.Param{{Name: "id", Kind: bind.String, Optional: true, Doc: "Keeps only the attempts of this job."}},
		Returns: bind.Of[*frame.Frame](),
		Run: func(c *bind.Call, h *handle) (any, error) {
			attempts, err := h.Log(c.Context(), c.String("id"))
			return client.LogFrame(attempts), err
		},
	}, {
		Name:    "services",
		Doc:     "Lists what the workers offer. \"lua\" stands for functions.",
		Returns: bind.ListOf(bind.String),
		Run:     func(c *bind.Call, h *handle) (any, error) { return h.Services(c.Context()) },
	}, {
		Name:   "trust",
		Doc:    "Forgives a worker the votes that it has lost, so that it gets tasks again.",
		Params: []bind.Param{{Name: "name", Kind: bind.String, Doc: "The worker's name."}},
		Run:    func(c *bind.Call, h *handle) (any, error) { return nil, h.Trust(c.Context(), c.String("name")) },
	}, {
		Name: "close",
		Doc:  "Ends a pool that was started here, or leaves one that was joined. Unfinished jobs stay in the log.",
		Run: func(_ *bind.Call, h *handle) (any, error) {
			if h.Close(); h.local != nil {
				h.local.Close()
			}
			return nil, nil
		},
	}},
}

func ifLocal(get func(*pool.Pool) any) func(*handle) any {
	return func(h *handle) any {
		if h.local == nil {
			return nil
		}
		return get(h.local)
	}
}

func mapItems(c *bind.Call, h *handle) (any, error) {
	spec, inputs, err := readJob(c)
	if err != nil {
		return nil, err
	}
	id := idOf(c)
	results, err := gather(c, len(inputs), func(use client.Use) error { return h.Run(c.Context(), id, spec, inputs, use) })
	if c.Context().Err() != nil && !c.Has("id") {
		ctx, stop := context.WithTimeout(context.WithoutCancel(c.Context()), cancelTime)
		defer stop()
		_ = h.Cancel(ctx, id) // the job may not even have arrived
	}
	return results, err
}
