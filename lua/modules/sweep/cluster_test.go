//go:build linux

package sweep

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	// insideVariable marks the copy of the test that runs in a network of its own.
	insideVariable = "PATINA_TEST_NETWORK"
	// requireVariable makes it a failure, rather than a skip, if there can be no Slurm.
	requireVariable = "PATINA_REQUIRE_SLURM"
)

// withSlurm runs body against a private one-node cluster. Slurm's daemons listen on every address, so the test starts
// itself again in a network namespace that has only loopback.
func withSlurm(t *testing.T, body func()) {
	if os.Getenv(insideVariable) != "" {
		startCluster(t)
		body()
		return
	}
	if obstacle := slurmObstacle(t); obstacle != "" && os.Getenv(requireVariable) != "" {
		t.Fatal(obstacle)
	} else if obstacle != "" {
		t.Skip(obstacle)
	}
	inside := exec.CommandContext(t.Context(), "unshare", "--net", program(t), "-test.v", "-test.run=^"+t.Name()+"$")
	inside.Env = append(os.Environ(), insideVariable+"=1")
	if output, err := inside.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func slurmObstacle(t *testing.T) string {
	for _, name := range []string{"slurmctld", "slurmd", "sbatch", "munged", "mungekey", "unshare", "ip"} {
		if _, err := exec.LookPath(name); err != nil {
			return name + " is not on the PATH; this test needs Debian's slurm-wlm, munge and iproute2"
		}
	}
	if os.Getuid() != 0 || exec.CommandContext(t.Context(), "unshare", "--net", "true").Run() != nil {
		return "a private Slurm needs root, and the right to make a network namespace"
	}
	return ""
}

const clusterConfig = `ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
SlurmdUser=root
AuthInfo=socket=%[1]s/munge.sock
StateSaveLocation=%[1]s
SlurmdSpoolDir=%[1]s/spool
SlurmctldPidFile=%[1]s/slurmctld.pid
SlurmdPidFile=%[1]s/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MaxArraySize=3
MailProg=/bin/true
KillWait=2
NodeName=node NodeAddr=127.0.0.1 NodeHostname=localhost CPUs=8
PartitionName=short Nodes=node Default=YES State=UP
`

func startCluster(t *testing.T) {
	dir, err := os.MkdirTemp("", "slurm") //nolint:usetesting // munged wants a short path that anyone may enter
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	in := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.Chmod(dir, 0o755))
	must(t, os.Mkdir(in("spool"), 0o755))
	must(t, os.WriteFile(in("slurm.conf"), fmt.Appendf(nil, clusterConfig, dir), 0o644))
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	output(t, "ip", "link", "set", "lo", "up")
	output(t, "ip", "address", "add", "127.0.0.2/8", "dev", "lo") // the resolver wants an address besides 127.0.0.1
	output(t, "mungekey", "--create", "--keyfile="+in("key"))
	startDaemon(t, "munged", "--foreground", "--socket="+in("munge.sock"), "--key-file="+in("key"),
		"--pid-file="+in("munged.pid"), "--seed-file="+in("seed"), "--log-file="+in("munged.log"))
	eventually(t, "munged listens", func() bool { return exists(in("munge.sock")) })
	startDaemon(t, "slurmctld", "-D")
	startDaemon(t, "slurmd", "-D", "-N", "node")
	eventually(t, "the node is idle", func() bool { return output(t, "sinfo", "--noheader", "--format=%T") == "idle" })
	t.Cleanup(func() {
		output(t, "scancel", "--partition=short")
		eventually(t, "the queue is empty", func() bool { return queue(t) == "" })
	})
}

func startDaemon(t *testing.T, name string, args ...string) {
	daemon := exec.Command(name, args...) //nolint:noctx // it must outlive the test's context, for the cleanups
	daemon.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Process.Signal(syscall.SIGTERM)
		_ = daemon.Wait()
	})
}

func queue(t *testing.T) string { return output(t, "squeue", "--noheader", "--array") }

func output(t *testing.T, name string, args ...string) string {
	t.Helper()
	said, err := exec.Command(name, args...).CombinedOutput() //nolint:noctx // cleanups use it too
	if err != nil {
		t.Fatalf("%s: %v\n%s", name, err, said)
	}
	return strings.TrimSpace(string(said))
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
