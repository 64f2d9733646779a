//go:build unix

package realhbase

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
)

// Python returns a command that runs Python with the packages of a requirements file, which
// pip fetches into the user's cache folder on first use.
func Python(ctx context.Context, requirements string, args ...string) (*exec.Cmd, error) {
	text, err := os.ReadFile(requirements)
	if err != nil {
		return nil, err
	}
	dir, err := cached(fmt.Sprintf("python-%.8x", sha256.Sum256(text)), func(dir string) error {
		pip := exec.CommandContext(ctx, "python3", "-m", "pip", "install", "--quiet", "--target", dir, "--requirement", requirements)
		pip.Env = append(os.Environ(), "CFLAGS=-O0") // for a package that has no wheel yet
		if out, err := pip.CombinedOutput(); err != nil {
			return fmt.Errorf("happybase needs Python 3 and pip (Debian: apt-get install python3-pip): %w\n%s", err, out)
		}
		return nil
	})
	cmd := exec.CommandContext(ctx, "python3", args...)
	cmd.Env = append(os.Environ(), "PYTHONPATH="+dir, "PYTHONDONTWRITEBYTECODE=1")
	return cmd, err
}
