package rng

import (
	"cmp"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"google.golang.org/grpc"

	randen "github.com/randend/randend/client/go"
)

// A loaded machine must not fail a test.
const patience = 2 * time.Minute

// daemon is the real randend on a private socket.
type daemon struct {
	directory string
	process   *exec.Cmd
}

func startDaemon(t *testing.T, withKey bool) *daemon {
	// A test's own directory can pass the 107 characters that a socket's path may have.
	d := &daemon{directory: must(os.MkdirTemp("", "randend-"))}
	t.Cleanup(func() {
		d.stop()
		os.RemoveAll(d.directory)
	})
	if withKey {
		d.start(vectors.Key)
	} else {
		d.start("")
	}
	return d
}

func (d *daemon) address() string { return "unix:" + filepath.Join(d.directory, "socket") }

func (d *daemon) start(key string, flags ...string) {
	program := filepath.Join(cmp.Or(os.Getenv("RANDEN_BIN"), "../../../bazel-bin"), "server/randend")
	d.process = exec.Command(program, "--listen="+d.address(), "--metrics=")
	d.process.Args = append(d.process.Args, flags...)
	if key != "" {
		keys := must(os.MkdirTemp(d.directory, "keys"))
		check(os.WriteFile(filepath.Join(keys, "current"), []byte(key), 0o600))
		d.process.Args = append(d.process.Args, "--keys="+keys)
	}
	// A test that panics must leave no daemon behind.
	d.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	check(d.process.Start())
}

func (d *daemon) stop() {
	d.process.Process.Kill()
	d.process.Wait()
}

func (d *daemon) connect(t *testing.T, options ...randen.Option) *randen.Client {
	client := must(randen.NewClient(d.address(), append(options, randen.WithTimeout(patience))...))
	t.Cleanup(func() { client.Close() })
	return client
}

// selfSigned writes a certificate for 127.0.0.1 that is its own authority.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: rand.Text()},
		NotAfter: time.Now().Add(time.Hour), NotBefore: time.Now().Add(-time.Hour),
		IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true,
	}
	write := func(kind string, der []byte) string {
		file := filepath.Join(t.TempDir(), "file.pem")
		return must(file, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600))
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

// afterEachCall lets a test change each reply, or fail its call.
func afterEachCall(change func(reply any) error) randen.Option {
	return randen.WithDialOptions(grpc.WithUnaryInterceptor(func(ctx context.Context, method string,
		request, reply any, conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption) error {
		if err := invoke(ctx, method, request, reply, conn, options...); err != nil {
			return err
		}
		return change(reply)
	}))
}

// wantError checks an error's kind, unless that is nil, and that its message names the cause.
func wantError(t *testing.T, err, kind error, cause string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), cause) {
		t.Errorf("got %v; want %v that mentions %q", err, kind, cause)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > patience {
			t.Fatalf("still waiting until %s", what)
		}
	}
}
