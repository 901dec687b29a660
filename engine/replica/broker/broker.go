// Package broker runs a NATS server inside the manager's process, so that a pool needs no set-up.
package broker

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"

	"github.com/nats-io/nats-server/v2/server"

	"patina/engine/replica/link"
)

// timeout bounds a TLS handshake and a login, in seconds. NATS's own two are too few for a node under full load.
const timeout = 10

// Config says where and how to listen.
type Config struct {
	Listen    string // host:port; port 0 picks a free one
	Cert, Key string // PEM files, which turn TLS on
	NoTLS     bool   // allows listening beyond loopback without them
}

// A Broker is a running NATS server.
type Broker struct {
	*server.Server
	url string
}

// Check returns the reason why the configuration is incomplete or unsafe, if there is one.
func (c Config) Check() error {
	host, _, err := c.address()
	switch {
	case err != nil:
		return err
	case (c.Cert == "") != (c.Key == ""):
		return errors.New("TLS needs both --tls-cert and --tls-key")
	case c.Cert != "" && c.NoTLS:
		return errors.New("--insecure-no-tls contradicts --tls-cert")
	case c.Cert == "" && !c.NoTLS && !link.IsLoopback(host):
		return fmt.Errorf("%s is beyond loopback and needs TLS: give --tls-cert and --tls-key, or --insecure-no-tls", c.Listen)
	}
	return nil
}

func (c Config) address() (host string, port int, err error) {
	host, digits, splitErr := net.SplitHostPort(c.Listen)
	number, parseErr := strconv.ParseUint(digits, 10, 16)
	if splitErr != nil || parseErr != nil {
		return "", 0, fmt.Errorf("%.200q is no address to listen on, such as 127.0.0.1:7466", c.Listen)
	}
	return host, int(number), nil
}

// Start returns once the server takes connections, from those who have the token.
func Start(config Config, token link.Token) (*Broker, error) {
	options, err := config.options(token)
	if err != nil {
		return nil, err
	}
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	var log fatalLog
	embedded.SetLogger(&log, false, false)
	embedded.Start()
	address, listening := embedded.Addr().(*net.TCPAddr)
	if !listening {
		embedded.Shutdown()
		return nil, fmt.Errorf("cannot listen on %s: %s", config.Listen, log.last)
	}
	scheme, host := "nats", options.Host
	if options.TLSConfig != nil {
		scheme = "tls"
	}
	if address.IP.IsUnspecified() {
		if name, err := os.Hostname(); err == nil {
			host = name
		}
	}
	return &Broker{embedded, scheme + "://" + net.JoinHostPort(host, strconv.Itoa(address.Port))}, nil
}

func (c Config) options(token link.Token) (*server.Options, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	host, port, err := c.address()
	options := &server.Options{
		Host: host, Port: cmp.Or(port, server.RANDOM_PORT), Authorization: token.Password(),
		AuthTimeout: timeout, TLSTimeout: timeout, NoSigs: true, NoSystemAccount: true,
	}
	if c.Cert != "" {
		options.TLSConfig, err = server.GenTLSConfig(&server.TLSConfigOpts{CertFile: c.Cert, KeyFile: c.Key})
	}
	return options, err
}

// URL returns where others reach the server.
func (b *Broker) URL() string { return b.url }

// Close stops the server.
func (b *Broker) Close() {
	b.Shutdown()
	b.WaitForShutdown()
}

// fatalLog keeps why the server failed to start, which it tells only to its logger.
type fatalLog struct{ last string }

func (l *fatalLog) Fatalf(format string, args ...any) { l.last = fmt.Sprintf(format, args...) }
func (*fatalLog) Noticef(string, ...any)              {}
func (*fatalLog) Warnf(string, ...any)                {}
func (*fatalLog) Errorf(string, ...any)               {}
func (*fatalLog) Debugf(string, ...any)               {}
func (*fatalLog) Tracef(string, ...any)               {}
