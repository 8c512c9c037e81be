// Httppeer is what a team might write in place of the daemon's JSON API: net/http over crypto/rand,
// with no sessions, limits or metrics. The benchmark times small calls against it.
package main

import (
	"crypto/rand"
	"encoding/json"
	"log"
	"net/http"
	"os"
)

func getBytes(writer http.ResponseWriter, request *http.Request) {
	var fields struct{ Size uint16 }
	if err := json.NewDecoder(request.Body).Decode(&fields); err != nil {
		http.Error(writer, err.Error(), http.StatusBadRequest)
		return
	}
	reply := struct {
		Data []byte `json:"data"`
	}{make([]byte, fields.Size)}
	rand.Read(reply.Data)
	writer.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(writer).Encode(reply)
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: httppeer HOST:PORT")
	}
	log.Fatal(http.ListenAndServe(os.Args[1], http.HandlerFunc(getBytes)))
}
