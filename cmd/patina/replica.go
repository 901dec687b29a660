package main

import (
	"cmp"
	"context"
	"fmt"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"patina/engine/replica/link"
	"patina/engine/replica/manager"
	"patina/engine/replica/worker"
	"patina/engine/units"
	"patina/lua/modules"
	"patina/lua/task"
)

const (
	defaultPoolDir = "patina-pool"
	defaultListen  = "127.0.0.1:7466"
)

// poolFlags say how to reach a pool. None holds a secret, since others can read a command line.
type poolFlags struct {
	dir, tokenFile string
	access         link.Access
}

func (p *poolFlags) declare(flags *pflag.FlagSet, urlUsage string) {
	flags.StringVar(&p.dir, "dir", defaultPoolDir, "the manager's `FOLDER`, which holds its log, URL and token")
	flags.StringVar(&p.access.URL, "url", "", urlUsage)
	flags.StringVar(&p.tokenFile, "token-file", "", "a private `FILE` with the token, in place of the folder's")
	flags.StringVar(&p.access.CA, "tls-ca", "", "a PEM `FILE` of the certificates to trust, in place of the system's")
	flags.BoolVar(&p.access.NoTLS, "insecure-no-tls", false, "allow connections beyond loopback without TLS")
	flags.StringVar(&p.access.Login, "nats-login", "",
		"for a site's own NATS server: a private `FILE` with its credentials, its token, or user:password")
}

func (p *poolFlags) locate() (access link.Access, err error) {
	if access = p.access; p.tokenFile != "" {
		if access.Token, err = link.ReadToken(p.tokenFile); err != nil {
			return access, err
		}
	}
	return link.Locate(p.dir, access)
}

// serve runs a server until Ctrl-C, or until SIGTERM, which batch systems send and which is no failure.
func serve[Config any](ctx context.Context, run func(context.Context, Config) error, config Config) error {
	serving, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	return cmp.Or(run(serving, config), ctx.Err())
}

func managerCommand() *cobra.Command {
	var pool poolFlags
	var config manager.Config
	var silence string
	command := &cobra.Command{
		Use:   "manager",
		Short: "Run the manager of a pool of workers",
		Long: `Runs the manager of a pool until it is interrupted, and prints its URL. Started again
with the same folder, it carries on. Whoever has the token can run any code on the workers.`,
		Example: `  patina manager
  patina manager --listen head:7466 --tls-cert cert.pem --tls-key key.pem
  patina manager --url tls://nats.example.org:4222 --nats-login me.creds`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			seconds, err := units.Seconds(silence)
			if err != nil {
				return wrongCallf("--silence: %w", err)
			}
			config.Dir, config.TokenFile, config.Site = pool.dir, pool.tokenFile, pool.access
			config.Broker.NoTLS, config.Silence = pool.access.NoTLS, max(1, task.Duration(seconds))
			config.Rules = task.Language(modules.Install).Rules
			config.Ready = func(url string) { fmt.Println(url) }
			if err := config.Check(); err != nil {
				return wrongCall{err}
			}
			return serve(command.Context(), manager.Run, config)
		},
	}
	flags := command.Flags()
	pool.declare(flags, "join the NATS server at this `URL`, in place of embedding one")
	flags.StringVar(&config.Broker.Listen, "listen", defaultListen, "the `HOST:PORT` of the embedded NATS server")
	flags.StringVar(&config.Broker.Cert, "tls-cert", "", "the PEM `FILE` of the embedded server's certificate")
	flags.StringVar(&config.Broker.Key, "tls-key", "", "the PEM `FILE` of its key")
	flags.StringVar(&silence, "silence", manager.DefaultSilence.String(), "the `TIME` after which an unheard worker counts as dead")
	for _, embedded := range []string{"listen", "tls-cert", "tls-key"} {
		command.MarkFlagsMutuallyExclusive("url", embedded)
	}
	return command
}

func workerCommand() *cobra.Command {
	var pool poolFlags
	var name string
	var slots, gpus int
	command := &cobra.Command{
		Use:   "worker",
		Short: "Run tasks for a pool",
		Long:  "Runs tasks for a pool until it is interrupted. While the manager is away, it waits.",
		Example: `  patina worker --slots 8
  srun patina worker --dir /shared/pool --tls-ca cert.pem
  patina worker --url tls://head:7466 --token-file token --tls-ca cert.pem`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config := task.Language(modules.Install).Worker(link.Access{}, false)
			if config.Name, config.Characteristics.Slots = name, slots; command.Flags().Changed("gpus") {
				config.Characteristics.GPUs = gpus
			}
			return runWorker(command, &pool, config)
		},
	}
	flags := command.Flags()
	pool.declare(flags, "the pool's `URL`, in place of the folder's")
	flags.StringVar(&name, "name", "", "a `NAME` that no other worker has, and that stays across restarts (default HOST-1, HOST-2...)")
	flags.IntVar(&slots, "slots", 1, "run `N` tasks at once")
	flags.IntVar(&gpus, "gpus", 0, "report `N` GPUs, in place of those found")
	return command
}

func runWorker(command *cobra.Command, pool *poolFlags, config worker.Config) (err error) {
	if config.Name == "" {
		var release func()
		if config.Name, release, err = worker.ClaimName(config.Characteristics.Host); err != nil {
			return err
		}
		defer release()
	}
	if err := config.Check(); err != nil {
		return wrongCall{err}
	}
	if config.Access, err = pool.locate(); err != nil {
		return err
	}
	fmt.Fprintf(command.ErrOrStderr(), "%s works for %s\n", config.Name, config.Access.URL)
	return serve(command.Context(), worker.Run, config)
}
