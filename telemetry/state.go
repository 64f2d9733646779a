package telemetry

// A State is a snapshot of a client. Its parts are read one after another, so they may
// not add up while calls are in progress.
type State struct {
	// Calls counts the reads and writes in progress, Bytes their encoded size, and
	// Scanners the scans.
	Calls, Bytes, Scanners int
	// Retries counts the times that a call has tried again, since the client connected.
	Retries int64
	// Servers are those that the client knows of, in order of address.
	Servers []Server
	// Tables are those with cached regions, in order of name.
	Tables []Table
}

// A Server is a client's dealings with one server.
type Server struct {
	Addr    string
	Sockets int
	// Calls, Bytes and Scanners are this server's share.
	Calls, Bytes, Scanners int
	// Queued counts the actions that wait for their turn, and Requests those that
	// have been sent and not answered.
	Queued, Requests int
	// CutOff means that the server has stopped answering, so calls are not sent to it.
	// Held counts those that wait for it.
	CutOff bool
	Held   int
	// SlowRegions counts the regions whose calls are kept out of shared requests.
	SlowRegions int
}

// A Table is what a client has cached of one table.
type Table struct {
	Name string
	// Regions counts its cached regions, and Stale those of them that will be looked
	// up again before their next use.
	Regions, Stale int
}
