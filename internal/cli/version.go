package cli

import (
	"cmp"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// releaseVersion is set by scripts/release.
var releaseVersion string

type build struct{ version, commit string }

// thisBuild has a module's version after "go install", and a commit if it was built in a checkout.
func thisBuild() (b build) {
	if info, ok := debug.ReadBuildInfo(); ok {
		b.version = info.Main.Version
		for _, s := range info.Settings {
			if s.Key == "vcs.revision" {
				b.commit = s.Value[:min(len(s.Value), 12)] + b.commit
			} else if s.Key == "vcs.modified" && s.Value == "true" {
				b.commit += "+dirty"
			}
		}
	}
	b.version = cmp.Or(releaseVersion, b.version, "(devel)")
	return b
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print this program's version, commit and platform", Args: takes, RunE: func(*cobra.Command, []string) error {
		a.started = true
		b := thisBuild()
		return a.printItem(textField("version", b.version), textField("commit", b.commit), textField("go", runtime.Version()),
			textField("platform", runtime.GOOS+"/"+runtime.GOARCH))
	}}
}
