//go:build linux

package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const (
	// Each server is reached here, in plain HTTP.
	port      = 8200
	token     = "00000000-0000-4000-8000-00000000d0d0"
	startTime = 2 * time.Minute
)

var address = fmt.Sprint("127.0.0.1:", port)

type server struct {
	providerBlock string
	// start returns once the server takes requests, with nothing stored.
	start func(folder string) (stop func())
}

var servers = map[string]server{
	"vault": {
		fmt.Sprintf("provider \"vault\" {\naddress = \"http://%s\"\ntoken = %q\nskip_child_token = true\n}\n", address, token),
		startVault,
	},
	"consul": {
		fmt.Sprintf("provider \"consul\" {\naddress = %q\ntoken = %q\n}\n", address, token),
		startConsul,
	},
	"kubernetes": {fmt.Sprintf("provider \"kubernetes\" {\nhost = \"http://%s\"\n}\n", address), startKubernetes},
}

func startVault(folder string) func() {
	stop := spawn(folder, "vault", "server", "-dev", "-dev-no-store-token", "-dev-root-token-id="+token, "-dev-listen-address="+address)
	await(folder, "/v1/secret/config")
	return stop
}

func startConsul(folder string) func() {
	settings := fmt.Sprintf("disable_update_check = true\nacl { enabled = true\ntokens { master = %q } }", token)
	stop := spawn(folder, "consul", "agent", "-dev", fmt.Sprint("-http-port=", port), "-hcl", settings)
	await(folder, "/v1/acl/token/self")
	return stop
}

func startKubernetes(folder string) func() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(err)
	write(folder, "key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	write(folder, "tokens.csv", token+",admin,admin,system:masters\n")
	stopStore := spawn(folder, "etcd", "--listen-client-urls=http://127.0.0.1:2379", "--advertise-client-urls=http://127.0.0.1:2379")
	stopServer := spawn(folder, "kube-apiserver", "--etcd-servers=http://127.0.0.1:2379", "--cert-dir=.",
		"--bind-address=127.0.0.1", "--advertise-address=192.0.2.1", "--service-cluster-ip-range=10.0.0.0/24",
		"--token-auth-file=tokens.csv", "--service-account-issuer=https://example.test",
		"--service-account-key-file=key.pem", "--service-account-signing-key-file=key.pem",
		// No controller runs that would make a namespace's default account.
		"--disable-admission-plugins=ServiceAccount")

	// The API server speaks only TLS, with a certificate that it has just made up.
	front := &http.Server{Addr: address, Handler: &httputil.ReverseProxy{
		Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		Rewrite: func(request *httputil.ProxyRequest) {
			request.SetURL(&url.URL{Scheme: "https", Host: "127.0.0.1:6443"})
			request.Out.Header.Set("Authorization", "Bearer "+token)
		},
		ErrorHandler: func(reply http.ResponseWriter, _ *http.Request, _ error) { reply.WriteHeader(http.StatusBadGateway) },
	}}
	go func() { _ = front.ListenAndServe() }()
	await(folder, "/readyz")
	await(folder, "/api/v1/namespaces/default")
	return func() {
		must(front.Close())
		stopServer()
		stopStore()
	}
}

func spawn(folder, program string, arguments ...string) (stop func()) {
	output, err := os.Create(filepath.Join(folder, program+".log"))
	must(err)
	command := exec.Command(program, arguments...)
	command.Dir, command.Stdout, command.Stderr = folder, output, output
	command.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	must(command.Start())
	return func() {
		must(command.Process.Kill())
		_ = command.Wait()
		must(output.Close())
	}
}

func await(folder, path string) {
	request, err := http.NewRequest(http.MethodGet, "http://"+address+path, nil)
	must(err)
	request.Header.Set("Authorization", "Bearer "+token)
	request.Close = true
	for end := time.Now().Add(startTime); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if reply, err := http.DefaultClient.Do(request); err == nil {
			must(reply.Body.Close())
			if reply.StatusCode == http.StatusOK {
				return
			}
		}
	}
	log.Fatalf("the server doesn't answer at %s; its log is in %s", path, folder)
}
