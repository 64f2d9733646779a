//go:build unix

package command

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// A page is a file of the manual. docs/contributing.md says how its blocks are run.
type page struct {
	name, text string
	blocks     []block
}

type block struct {
	// mark is the words of the comment before the block.
	language, mark, text string
	line                 int
}

var (
	blockPattern = regexp.MustCompile("(?ms)^<!-- setup\n(.*?)^-->$|(?:^<!-- ([^\n]*) -->\n+)?^```(\\w*)\n(.*?)^```$")
	clusterURLs  = regexp.MustCompile(`hbase\+(zk|rpc)://[^\s"'?]+`)
	// otherHosts finds what would dial a host that the test cannot replace with its own.
	otherHosts = regexp.MustCompile(`hbase\+thrift|(--url[ =]|REMORA_URL=|(Connect\(ctx, |ParseConfig\()")['"]?([^'"h?]|h[^b])|--site|HBASE_CONF_DIR`)
)

func readManual(t *testing.T) (pages []page) {
	top, _ := filepath.Glob(filepath.Join(root, "*.md")) // the patterns are valid
	docs, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	for _, path := range append(top, docs...) {
		data, err := os.ReadFile(path)
		must(t, err)
		p := page{name: strings.TrimPrefix(path, root+"/"), text: string(data)}
		for _, at := range blockPattern.FindAllStringSubmatchIndex(p.text, -1) {
			group := func(n int) string { return p.text[max(at[2*n], 0):max(at[2*n+1], 0)] }
			b := block{language: group(3), mark: group(2), text: group(4), line: 1 + strings.Count(p.text[:max(at[2], at[8])], "\n")}
			if at[2] >= 0 {
				b.language, b.text = "sh", group(1)
			}
			b.text = clusterURLs.ReplaceAllLiteralString(b.text, cluster.URL())
			p.blocks = append(p.blocks, b)
		}
		pages = append(pages, p)
	}
	return pages
}

func TestManual(t *testing.T) {
	pages := readManual(t)
	examples := buildExamples(t, pages)
	for n, p := range pages {
		t.Run(p.name, func(t *testing.T) {
			useCluster(t)
			dir := t.TempDir()
			nextExample, printed := startExamples(t, examples, n, dir), ""
			for _, b := range p.blocks {
				where := fmt.Sprintf("%s:%d", p.name, b.line)
				switch file, isFile := strings.CutPrefix(b.mark, "file "); {
				case isFile:
					must(t, os.WriteFile(filepath.Join(dir, file), []byte(b.text), 0o600))
				case !slices.Contains([]string{"", "check", "varies"}, b.mark):
					t.Fatalf("%s: %q is not check, varies or file NAME", where, b.mark)
				case b.language == "output":
					compare(t, where, printed, b.text)
				case !slices.Contains([]string{"go", "sh", "console"}, b.language):
				case b.mark == "check":
					checkCommands(t, b)
				case otherHosts.MatchString(b.text) && !strings.Contains(b.text, "remora timeouts"):
					t.Fatalf("%s names a host that is not the test's; mark it <!-- check -->", where)
				case b.language == "go":
					printed = nextExample(where)
				case b.language == "sh":
					printed = succeed(t, dir, runnable(t, b.text))
				default:
					runConsole(t, dir, where, b)
				}
			}
		})
	}
}

var (
	// A server would never end, and the project's own tools have tests of their own.
	notRun      = regexp.MustCompile(`^(go |scripts/|\.ci/|remora (dev|gateway|bench)\b)`)
	projectPath = regexp.MustCompile(`(?:^| )((?:\./|scripts/|\.ci/)[\w/.-]*\w)`)
	invocation  = regexp.MustCompile(`(?:^|\| |^\$ |^(?:\w+=\S+ )+)(remora [^|&<>)]*?)(?:\s+#|\s*[|&<>)]|\s*$)`)
	quoted      = regexp.MustCompile(`"[^"]*"|'[^']*'`)
)

// runnable returns a script without the lines that are only checked. What it exports is
// kept for the page's next block.
func runnable(t *testing.T, script string) string {
	t.Helper()
	kept := "[ ! -e .exports ] || . ./.exports\ntrap \"export -p >'$PWD/.exports'\" EXIT\n"
	for line := range strings.Lines(strings.ReplaceAll(script, "\\\n", "")) {
		if notRun.MatchString(line) {
			checkCommands(t, block{text: line})
		} else {
			kept += line
		}
	}
	return kept
}

// checkCommands has remora parse its flags, and looks for the project's files.
func checkCommands(t *testing.T, b block) {
	t.Helper()
	if b.language == "go" { // which has been compiled
		return
	}
	for line := range strings.Lines(strings.ReplaceAll(b.text, "\\\n", "")) {
		line = strings.TrimSuffix(line, "\n")
		// The end of a command is never inside quotes.
		masked := quoted.ReplaceAllStringFunc(line, func(s string) string { return strings.Repeat("x", len(s)) })
		for _, at := range invocation.FindAllStringSubmatchIndex(masked, -1) {
			succeed(t, t.TempDir(), line[at[2]:at[3]]+" --help")
		}
		for _, path := range projectPath.FindAllStringSubmatch(line, -1) {
			if _, err := os.Stat(filepath.Join(root, path[1])); err != nil && notRun.MatchString(line) {
				t.Errorf("%s: %v", line, err)
			}
		}
	}
}

func runConsole(t *testing.T, dir, where string, b block) {
	t.Helper()
	for _, exchange := range strings.Split("\n"+strings.ReplaceAll(b.text, "\\\n", ""), "\n$ ")[1:] {
		command, shown, _ := strings.Cut(exchange, "\n")
		output, status := bash(t, dir, runnable(t, command))
		if (status != 0) != strings.Contains(shown, "remora: ") {
			t.Fatalf("%s: %s\nexit %d:\n%s", where, command, status, output)
		} else if b.mark != "varies" {
			compare(t, where+": "+command, output, shown)
		}
	}
}

// compare takes an ellipsis in what the page shows for any text.
func compare(t *testing.T, where, got, shown string) {
	t.Helper()
	pattern := strings.ReplaceAll(regexp.QuoteMeta(strings.TrimSpace(shown)), "…", ".*")
	if !regexp.MustCompile("(?s)^" + pattern + "$").MatchString(strings.TrimSpace(got)) {
		t.Errorf("%s printed:\n%s\nand the page shows:\n%s", where, got, shown)
	}
}

func TestManualsLinksLeadSomewhere(t *testing.T) {
	pages, link := readManual(t), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	texts := map[string]string{}
	for _, p := range pages {
		texts[p.name] = p.text
	}
	for _, p := range pages {
		for _, m := range link.FindAllStringSubmatch(blockPattern.ReplaceAllString(p.text, ""), -1) {
			target := p.name
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(p.name), m[1])
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || m[2] != "" && !slices.Contains(anchors(texts[target]), m[2]) {
				t.Errorf("%s: %s leads nowhere", p.name, m[0])
			}
		}
		if strings.HasPrefix(p.name, "docs/") && !strings.Contains(texts["README.md"], "("+p.name+")") {
			t.Errorf("README.md does not list %s", p.name)
		}
	}
}

func anchors(text string) (found []string) {
	punctuation := regexp.MustCompile(`[^\w -]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestManualNamesEveryCommand(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(root, "docs", "cli.md"))
	must(t, err)
	commands := regexp.MustCompile(`(?m)^(\w+)$`).FindAllString(succeed(t, root, "remora __completeNoDesc '' 2>/dev/null"), -1)
	want(t, strings.Join(commands, " "), "doctor", "scan")
	for _, command := range commands {
		if !strings.Contains(string(manual), "`"+command+"`") {
			t.Errorf("docs/cli.md does not name %s", command)
		}
	}
}
