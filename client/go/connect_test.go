package randen_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	randen "github.com/randend/randend/client/go"
)

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

func save(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "file.pem")
	return must(file, os.WriteFile(file, []byte(text), 0o600))
}

// selfSigned returns the files of a certificate for 127.0.0.1 that is its own authority.
func selfSigned(t *testing.T) (certFile, keyFile string) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: rand.Text()},
		NotAfter: time.Now().Add(time.Hour), NotBefore: time.Now().Add(-time.Hour),
		IPAddresses: []net.IP{{127, 0, 0, 1}}, IsCA: true, BasicConstraintsValid: true,
	}
	write := func(kind string, der []byte) string {
		return save(t, string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der})))
	}
	return write("CERTIFICATE", must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))),
		write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(key)))
}

func TestEveryFormOfAddress(t *testing.T) {
	tcp := freeAddress()
	d := ownDaemon(t, "--listen="+tcp)
	socket, odd := strings.TrimPrefix(d.address, "unix:"), filepath.Join(d.directory, "a%20?#")
	must(0, os.Symlink(socket, odd))
	for _, address := range []string{tcp, "dns:///" + tcp, "unix://" + socket, "unix:" + odd} {
		if _, err := connect(t, address).Bytes(ctx, 1); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
	for _, address := range []string{"", "unix:", "127.0.0.1", socket, "http://" + tcp} {
		wantError(t, errorOf(randen.NewClient(address)), randen.ErrInvalid, "the address is")
	}
}

func TestMutualTLS(t *testing.T) {
	serverCert, serverKey := selfSigned(t)
	clientCert, clientKey := selfSigned(t)
	address := freeAddress()
	ownDaemon(t, "--listen="+address,
		"--tls_cert="+serverCert, "--tls_key="+serverKey, "--tls_client_ca="+clientCert)

	// The files that LoadTLS saw are renewed before it connects, and by a Windows editor.
	cert, key := selfSigned(t)
	config := must(randen.LoadTLS(serverCert, cert, key))
	for file, renewed := range map[string]string{cert: clientCert, key: clientKey} {
		text := strings.TrimSpace(strings.ReplaceAll(string(must(os.ReadFile(renewed))), "\n", "\r\n"))
		must(0, os.WriteFile(file, []byte("\uFEFF"+text), 0o600))
	}
	if _, err := connect(t, address, randen.WithTLS(config)).Bytes(ctx, 1<<20); err != nil {
		t.Error(err)
	}

	for name, option := range map[string]randen.Option{
		"no TLS":         randen.WithDialOptions(),
		"system roots":   randen.WithTLS(nil),
		"no certificate": randen.WithTLS(must(randen.LoadTLS(serverCert, "", ""))),
		"another server": randen.WithTLS(must(randen.LoadTLS(clientCert, clientCert, clientKey))),
	} {
		refused := connect(t, address, option, randen.WithTimeout(300*time.Millisecond))
		if _, err := refused.Bytes(ctx, 1); err == nil {
			t.Errorf("%s: it was served", name)
		}
	}
}

func TestBadTLSFilesAreNamed(t *testing.T) {
	cert, key := selfSigned(t)
	other, _ := selfSigned(t)
	wantError(t, errorOf(randen.LoadTLS(cert+".absent", "", "")), fs.ErrNotExist, cert)
	wantError(t, errorOf(randen.LoadTLS(key, "", "")), randen.ErrInvalid, key+" holds no PEM certificate")
	wantError(t, errorOf(randen.LoadTLS("", cert, string(must(os.ReadFile(key))))), randen.ErrInvalid, "not their contents")
	wantError(t, errorOf(randen.LoadTLS("", cert, "")), randen.ErrInvalid, "both")
	wantError(t, errorOf(randen.LoadTLS("", other, key)), randen.ErrInvalid, "does not match")
}
