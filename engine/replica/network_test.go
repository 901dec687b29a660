//go:build unix

package replica_test

import (
	"bufio"
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"patina/engine/replica/broker"
	"patina/engine/replica/client"
	"patina/engine/replica/dispatch"
	"patina/engine/replica/link"
	"patina/engine/replica/manager"
	"patina/engine/replica/protocol"
)

// These addresses exist only inside the test's own namespaces, which have no other link.
const managerHost, workerHost = "192.0.2.1", "192.0.2.2"

func TestAPoolAcrossTwoNetworksRidesOutACutLink(t *testing.T) {
	t.Parallel()
	head, node, dir := newNamespace(t), newNamespace(t), t.TempDir()
	if err := head.ip("link add wire type veth peer name wire netns " + string(node)); err != nil {
		t.Skipf("cannot make a veth link: %v", err)
	}
	for ns, host := range map[namespace]string{head: managerHost, node: workerHost} {
		check(t, errors.Join(ns.ip("address add "+host+"/30 dev wire"), ns.ip("link set wire up"), ns.ip("link set lo up")))
	}
	writeCertificate(t, dir)
	hear(t, head.play(t, "manager", dir), "tls://"+managerHost+":7466")
	node.play(t, "worker", dir, "first")
	node.play(t, "worker", dir, "second")

	user := head.play(t, "client", dir)
	hear(t, user, "an unknown certificate is refused")
	hear(t, user, "under way")
	check(t, node.ip("link set wire down"))
	hear(t, user, "the workers are lost")
	check(t, node.ip("link set wire up"))
	hear(t, user, "all results are right")
}

// A namespace is a network namespace, named by the process that keeps it alive.
type namespace string

func newNamespace(t *testing.T) namespace {
	keeper := exec.CommandContext(t.Context(), "unshare", "--net", "sh", "-c", "echo made; exec cat")
	output, err := launch(t, keeper)
	if err != nil || !output.Scan() {
		t.Skip("cannot make a network namespace, which takes Linux, root and util-linux's unshare")
	}
	return namespace(fmt.Sprint(keeper.Process.Pid))
}

// launch starts a command that ends with the test, and returns its lines. Its standard input stays open until then.
func launch(t *testing.T, cmd *exec.Cmd) (*bufio.Scanner, error) {
	must(cmd.StdinPipe())(t)
	output := must(cmd.StdoutPipe())(t)
	cmd.Stderr = os.Stderr
	t.Cleanup(func() { _ = cmd.Wait() })
	return bufio.NewScanner(output), cmd.Start()
}

func (ns namespace) command(ctx context.Context, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "nsenter", append([]string{"--net", "--target", string(ns)}, args...)...)
}

func (ns namespace) ip(args string) error {
	if output, err := ns.command(context.Background(), strings.Fields("ip "+args)...).CombinedOutput(); err != nil {
		return fmt.Errorf("ip %s: %w: %s", args, err, output)
	}
	return nil
}

func (ns namespace) play(t *testing.T, role string, args ...string) *bufio.Scanner {
	cmd := ns.command(t.Context(), append([]string{os.Args[0]}, args...)...)
	cmd.Env = append(os.Environ(), roleVariable+"="+role)
	return must(launch(t, cmd))(t)
}

func hear(t *testing.T, lines *bufio.Scanner, want string) {
	t.Helper()
	if lines.Scan(); lines.Text() != want {
		t.Fatalf("heard %q, want %q", lines.Text(), want)
	}
}

func writeCertificate(t *testing.T, dir string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(managerHost)}, NotAfter: time.Now().Add(time.Hour)}
	for name, block := range map[string]*pem.Block{
		"cert.pem": {Type: "CERTIFICATE", Bytes: must(x509.CreateCertificate(rand.Reader, template, template, public, private))(t)},
		"key.pem":  {Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))(t)},
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), pem.EncodeToMemory(block), 0o600))
	}
}

// roleContext ends with the test that started this process, or after two minutes.
func roleContext() context.Context {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	go func() {
		defer cancel()
		_, _ = io.Copy(io.Discard, os.Stdin)
	}()
	return ctx
}

func accessOverTLS(dir string) (link.Access, error) {
	return link.Locate(dir, link.Access{CA: filepath.Join(dir, "cert.pem")})
}

func manageOverTLS(args []string) error {
	dir := args[0]
	return manager.Run(roleContext(), manager.Config{
		Dir:    dir,
		Broker: broker.Config{Listen: managerHost + ":7466", Cert: filepath.Join(dir, "cert.pem"), Key: filepath.Join(dir, "key.pem")},
		Config: dispatch.Config{Silence: time.Second},
		Ready:  func(url string) { fmt.Println(url) },
	})
}

func workOverTLS(args []string) error {
	access, err := accessOverTLS(args[0])
	if err != nil {
		return err
	}
	return work(roleContext(), access, args[1])
}

func submitOverTLS(args []string) error {
	ctx, inputs := roleContext(), numbered(100)
	access, err := accessOverTLS(args[0])
	if err != nil {
		return err
	}
	if _, err := client.Connect(ctx, link.Access{URL: access.URL, Token: access.Token}); strings.Contains(fmt.Sprint(err), "not trusted") {
		fmt.Println("an unknown certificate is refused")
	}
	c, err := client.Connect(ctx, access)
	if err != nil {
		return err
	}
	if err := c.Submit(ctx, "job", spec(protocol.Adaptive, "30ms"), inputs); err != nil {
		return err
	}
	for job := (protocol.Job{}); job.Done == 0 && err == nil; time.Sleep(10 * time.Millisecond) {
		job, err = c.Job(ctx, "job")
	}
	fmt.Println("under way")
	for alive := true; alive && err == nil; time.Sleep(10 * time.Millisecond) {
		var workers []protocol.Worker
		workers, err = c.Workers(ctx)
		alive = slices.ContainsFunc(workers, func(w protocol.Worker) bool { return w.Alive })
	}
	fmt.Println("the workers are lost")
	if err = errors.Join(err, awaitEchoes(ctx, c, "job", inputs)); err == nil {
		fmt.Println("all results are right")
	}
	return err
}
