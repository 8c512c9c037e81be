// Shipping picks a warehouse for an order.
//
// Usage: shipping serve DAEMON, or shipping replay < EXPORTED
package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"os"

	randen "github.com/randend/randend/client/go"
	"github.com/randend/randend/client/go/rng"
)

func ship(r *rng.Rng) string {
	warehouses := []string{"Leeds", "Lyon", "Linz"}
	from := rng.WeightedChoice(r.Child("warehouse"), warehouses, []float64{5, 3, 2})
	if r.Child("inspection").Bernoulli(0.05) {
		return "inspected in " + from
	}
	return "sent from " + from
}

func serve(daemon string) error {
	client, err := randen.NewClient(daemon)
	if err != nil {
		return err
	}
	logger := slog.New(slog.NewJSONHandler(os.Stdout, nil)).With("service", "shipping")
	http.HandleFunc("/", func(reply http.ResponseWriter, request *http.Request) {
		session, err := client.ParseToken(request.Header.Get("Randen-Token"))
		if err != nil {
			http.Error(reply, err.Error(), http.StatusBadRequest)
			return
		}
		r, err := rng.Open(request.Context(), session)
		if err != nil {
			http.Error(reply, err.Error(), http.StatusInternalServerError)
			return
		}
		defer r.Close()
		parcel := ship(r)
		logger.Info("shipped", "order", request.Header.Get("Order-Id"), "record", r.Record())
		fmt.Fprint(reply, parcel)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	return http.Serve(listener, nil)
}

func replay() error {
	exported, err := io.ReadAll(os.Stdin)
	if err != nil {
		return err
	}
	r, err := rng.Replay(string(exported))
	if err != nil {
		return err
	}
	fmt.Println(ship(r))
	return r.Finish()
}

func main() {
	err := errors.New("usage: shipping serve DAEMON, or shipping replay < EXPORTED")
	if args := os.Args[1:]; len(args) == 2 && args[0] == "serve" {
		err = serve(args[1])
	} else if len(args) == 1 && args[0] == "replay" {
		err = replay()
	}
	if err != nil {
		log.Fatal(err)
	}
}
