package link

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/nats-io/nats.go"
)

// Access is what it takes to reach a pool.
type Access struct {
	URL   string // of a NATS server; several of one cluster may be joined by commas
	Token Token
	CA    string // a file of the certificates to trust, in place of the system's
	NoTLS bool   // allows a plain connection beyond loopback
	Login string // a private file that holds the credentials, user:password or token of a site's own NATS

	InProcess nats.InProcessConnProvider // the embedded server, in place of URL
}

// TokenFile returns where a manager keeps its token, unless it is told otherwise.
func TokenFile(dir string) string { return filepath.Join(dir, "token") }

func urlFile(dir string) string { return filepath.Join(dir, "url") }

// WriteURL notes in a manager's folder where to reach it.
func WriteURL(dir, address string) error { return writePrivate(urlFile(dir), address) }

// Locate fills in the URL and the token, where they are missing, from the folder of a manager.
func Locate(dir string, access Access) (_ Access, err error) {
	if access.URL == "" {
		text, err := os.ReadFile(urlFile(dir))
		if errors.Is(err, fs.ErrNotExist) {
			return access, fmt.Errorf("no manager has run in the folder %q: start one, or give the URL and token of one", dir)
		} else if err != nil {
			return access, err
		}
		access.URL = strings.TrimSpace(string(text))
	}
	if access.Token == (Token{}) {
		access.Token, err = ReadToken(TokenFile(dir))
	}
	return access, err
}

// IsLoopback reports whether what is sent to a host stays on this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

// options returns how to secure the connection and log in.
func (a Access) options() ([]nats.Option, error) {
	if a.Token == (Token{}) {
		return nil, errors.New("a token is needed: the manager keeps it in the file \"token\" of its folder")
	}
	login, err := a.login()
	if err != nil || a.InProcess != nil {
		return []nats.Option{login, nats.InProcessServer(a.InProcess)}, err
	}
	local, err := allLoopback(a.URL)
	switch {
	case err != nil:
		return nil, err
	case a.CA != "":
		trust := nats.RootCAs(a.CA)
		return []nats.Option{login, trust}, trust(new(nats.Options)) // a bad file must not pass for a server that is down
	case a.NoTLS:
		return []nats.Option{login}, nil
	case local: // the other servers of its cluster are not on loopback
		return []nats.Option{login, nats.IgnoreDiscoveredServers()}, nil
	}
	return []nats.Option{login, nats.Secure(&tls.Config{MinVersion: tls.VersionTLS12})}, nil
}

func (a Access) login() (nats.Option, error) {
	if a.Login == "" {
		return nats.Token(a.Token.Password()), nil
	}
	text, err := readSecret(a.Login)
	if err != nil {
		return nil, fmt.Errorf("reading the NATS login: %w", err)
	}
	if strings.Contains(text, "BEGIN NATS USER JWT") {
		return nats.UserCredentials(a.Login), nil
	}
	if user, password, ok := strings.Cut(text, ":"); ok {
		return nats.UserInfo(user, password), nil
	}
	return nats.Token(text), nil
}

func allLoopback(urls string) (bool, error) {
	local := true
	for text := range strings.SplitSeq(urls, ",") {
		if strings.Contains(text, "@") {
			return false, errors.New("a URL must hold no password or token, since others can read a command line: use a file")
		}
		parsed, err := url.Parse(strings.TrimSpace(text))
		if err != nil || parsed.Hostname() == "" || parsed.Scheme != "nats" && parsed.Scheme != "tls" {
			return false, fmt.Errorf("%.200q is no URL such as nats://127.0.0.1:7466 or tls://host:7466", text)
		}
		local = local && IsLoopback(parsed.Hostname())
	}
	return local, nil
}
