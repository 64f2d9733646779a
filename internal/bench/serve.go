package bench

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// ServiceRows is how many rows a service's scan reads.
const ServiceRows = 10

// Serve answers /get/KEY and /scan/KEY on loopback, until the process ends. It first
// prints its address. A timeout, unless zero, is put on each call's context.
func Serve(client Client, timeout time.Duration, out io.Writer) error {
	l, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Fprintln(out, l.Addr())
	mux := http.NewServeMux()
	mux.HandleFunc("/{call}/{key}", func(w http.ResponseWriter, r *http.Request) {
		ctx, key := r.Context(), r.PathValue("key")
		if timeout > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, timeout)
			defer cancel()
		}
		var (
			row Row
			err error
		)
		if r.PathValue("call") == "scan" {
			err = (&caller{client: client, Shape: Usual}).scan(ctx, key, ServiceRows)
		} else if row, err = client.Get(ctx, key); err == nil {
			err = Usual.checkRow(row, key)
		}
		if err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	return (&http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}).Serve(l)
}
