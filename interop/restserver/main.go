// Command restserver is a REST API to record against. It prints its loopback port, and serves
// until its input ends.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"strconv"
	"sync"
)

type server struct {
	lock    sync.Mutex
	serial  int
	objects map[string]map[string]any
}

func (s *server) ServeHTTP(reply http.ResponseWriter, request *http.Request) {
	s.lock.Lock()
	defer s.lock.Unlock()
	// A recording has to find the credential where no name gives it away.
	reply.Header().Set("X-Note", "signed in with "+request.Header.Get("Authorization"))
	id := request.PathValue("id")
	if request.Method == http.MethodPost {
		s.serial++
		id = strconv.Itoa(s.serial)
	} else if s.objects[id] == nil {
		http.NotFound(reply, request)
		return
	}
	switch request.Method {
	case http.MethodDelete:
		delete(s.objects, id)
		reply.WriteHeader(http.StatusNoContent)
		return
	case http.MethodPost, http.MethodPut:
		var object map[string]any
		if err := json.NewDecoder(request.Body).Decode(&object); err != nil || object == nil {
			http.Error(reply, "the body must be a JSON object", http.StatusBadRequest)
			return
		}
		object["id"] = id
		s.objects[id] = object
	}
	if err := json.NewEncoder(reply).Encode(s.objects[id]); err != nil {
		log.Print(err)
	}
}

func main() {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		log.Fatal(err)
	}
	items, routes := &server{objects: map[string]map[string]any{}}, http.NewServeMux()
	routes.Handle("POST /items", items)
	routes.Handle("/items/{id}", items)
	go func() { log.Fatal(http.Serve(listener, routes)) }()
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	if _, err := io.Copy(io.Discard, os.Stdin); err != nil {
		log.Fatal(err)
	}
}
