package link

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
)

// applied returns the settings that a connection would get. Nothing is dialled.
func applied(access Access) (settings nats.Options, err error) {
	options, err := access.options()
	if err != nil {
		return settings, err
	}
	for _, option := range options {
		if err := option(&settings); err != nil {
			return settings, err
		}
	}
	return settings, nil
}

func TestTLSIsOnBeyondLoopbackUnlessTurnedOff(t *testing.T) {
	for _, c := range []struct {
		url          string
		noTLS, isTLS bool
	}{
		{"nats://127.0.0.1:1", false, false},
		{"nats://[::1]:1,nats://localhost:1", false, false},
		{"nats://node.invalid:1", false, true},
		{"nats://127.0.0.1:1,nats://node.invalid:1", false, true},
		{"nats://node.invalid:1", true, false},
	} {
		if settings, err := applied(Access{URL: c.url, NoTLS: c.noTLS, Token: Token{"t"}}); err != nil || settings.Secure != c.isTLS {
			t.Errorf("%+v: TLS is %v, error %v", c, settings.Secure, err)
		}
	}
}

func TestUnusableAccessIsRefusedBeforeDialling(t *testing.T) {
	token, local := Token{"t"}, "nats://127.0.0.1:1"
	for want, access := range map[string]Access{
		"a token is needed": {URL: local},
		"no password":       {URL: "nats://secret@127.0.0.1:1", Token: token},
		"is no URL":         {URL: "127.0.0.1", Token: token},
		"missing.pem":       {URL: local, Token: token, CA: "missing.pem"},
		"NATS login":        {URL: local, Token: token, Login: "missing"},
	} {
		if _, err := applied(access); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestALoginIsAPasswordOrAToken(t *testing.T) {
	access := Access{URL: "nats://127.0.0.1:1", Token: Token{"t"}, Login: filepath.Join(t.TempDir(), "login")}
	for text, want := range map[string][3]string{"ada:x:y\n": {"ada", "x:y", ""}, "word\n": {"", "", "word"}} {
		_ = os.WriteFile(access.Login, []byte(text), 0o600)
		if s, err := applied(access); err != nil || [3]string{s.User, s.Password, s.Token} != want {
			t.Errorf("%q gave %q, %q, %q, %v", text, s.User, s.Password, s.Token, err)
		}
	}
}
