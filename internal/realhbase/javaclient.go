//go:build unix

package realhbase

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// javaClient drives java/Control.java: one line of words in, one line out, each
// word in hexadecimal so that it can hold any bytes.
type javaClient struct {
	mu      sync.Mutex
	daemon  *Daemon
	in, out *os.File
	replies *bufio.Reader
}

func (j *javaClient) start() error {
	stdin, in, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdin.Close()
	out, stdout, err := os.Pipe()
	if err != nil {
		return err
	}
	defer stdout.Close()
	log, err := os.Create(j.daemon.log)
	if err != nil {
		return err
	}
	defer log.Close()
	j.in, j.out, j.replies = in, out, bufio.NewReader(out)
	return j.daemon.spawn(func(cmd *exec.Cmd) { cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, log })
}

// Java runs a command of java/Control.java in a JVM that holds HBase's own
// client, and returns the words of its answer.
func (c *Cluster) Java(command string, args ...string) ([]string, error) {
	j := &c.java
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.in == nil {
		if err := j.start(); err != nil {
			return nil, err
		}
	}
	words, err := j.exchange(append([]string{command}, args...))
	if err != nil {
		// A late answer must not be taken for the next command's.
		j.daemon.Kill()
		j.in = nil
		return nil, fmt.Errorf("java %s: %w", command, err)
	}
	if words[0] != "ok" {
		return nil, fmt.Errorf("java %s: %s", command, words[0])
	}
	return words[1:], nil
}

func (j *javaClient) exchange(words []string) ([]string, error) {
	for i, word := range words {
		words[i] = hex.EncodeToString([]byte(word))
	}
	if _, err := fmt.Fprintln(j.in, strings.Join(words, " ")); err != nil {
		return nil, err
	}
	if err := j.out.SetReadDeadline(time.Now().Add(3 * time.Minute)); err != nil {
		return nil, err
	}
	line, err := j.replies.ReadString('\n')
	if err != nil {
		return nil, err
	}
	words = strings.Split(strings.TrimSuffix(line, "\n"), " ")
	for i, word := range words {
		raw, err := hex.DecodeString(word)
		if err != nil {
			return nil, err
		}
		words[i] = string(raw)
	}
	return words, nil
}
