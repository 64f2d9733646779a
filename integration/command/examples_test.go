//go:build unix

package command

import (
	"bufio"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// The manual's Go becomes one program, with a package for each page. It runs one page,
// waits for a line of input before each block, and prints a zero byte after it.
const (
	examplesMain = `package main

import (
	"os"
	"strconv"
	"testing"
%s)

func main() {
	page, _ := strconv.Atoi(os.Args[1])
	run := []func(*testing.T){%s}[page]
	testing.Main(func(_, _ string) (bool, error) { return true, nil }, []testing.InternalTest{{Name: "Page", F: run}}, nil, nil)
}
`
	pageRunner = `
func await() { os.Stdin.Read(make([]byte, 1)) }

func done(t *testing.T) {
	if t.Failed() {
		t.FailNow()
	}
	os.Stdout.Write([]byte{0})
}

func Run(t *testing.T) {
	client, err := remora.Connect(t.Context(), "")
	if err == nil {
		defer client.Close()
		err = run(t, t.Context(), client)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, ctx context.Context, client *remora.Client) (err error) {
%s
return nil
}

func onlyCompiled(t *testing.T, ctx context.Context, client *remora.Client) (err error) {
%s
return nil
}
`
)

// buildExamples returns the path of that program.
func buildExamples(t *testing.T, pages []page) string {
	const virtual = "integration/command/examples"
	dir, overlay, known := t.TempDir(), map[string]string{}, packagesByName(t)
	add := func(name, source string) {
		saved := filepath.Join(dir, fmt.Sprint(len(overlay), ".go"))
		overlay[filepath.Join(root, virtual, name)] = saved
		must(t, os.WriteFile(saved, []byte(source), 0o600))
	}
	var imports, runs string
	for n, p := range pages {
		for i, source := range translate(t, p, known) {
			add(fmt.Sprintf("page%d/%d.go", n, i), source)
		}
		imports, runs = imports+fmt.Sprintf("page%d \"%s/%s/page%[1]d\"\n", n, module, virtual), runs+fmt.Sprintf("page%d.Run, ", n)
	}
	add("main.go", fmt.Sprintf(examplesMain, imports, runs))
	encoded, err := json.Marshal(map[string]map[string]string{"Replace": overlay})
	must(t, err)
	must(t, os.WriteFile(filepath.Join(dir, "overlay.json"), encoded, 0o600))
	succeed(t, root, fmt.Sprintf("go build -buildvcs=false -overlay '%s/overlay.json' -o '%[1]s/examples' ./%s", dir, virtual))
	return filepath.Join(dir, "examples")
}

// packagesByName has Remora's public packages, and the standard library's.
func packagesByName(t *testing.T) map[string]string {
	known := map[string]string{"rand": "math/rand/v2"}
	for _, list := range []string{"./...", "std"} {
		for line := range strings.Lines(succeed(t, root, "go list -e -find -f '{{.Name}} {{.ImportPath}}' "+list)) {
			if name, path, _ := strings.Cut(strings.TrimSpace(line), " "); known[name] == "" && !regexp.MustCompile(`internal|vendor|integration`).MatchString(path) {
				known[name] = path
			}
		}
	}
	return known
}

var (
	packageClause = regexp.MustCompile(`(?m)^package \w+`)
	function      = regexp.MustCompile(`(?m)^func (\w*)`)
	importClause  = regexp.MustCompile(`(?ms)^import (\(.*?\)|[^\n]*)`)
)

// translate returns the files of a page's package. Statements go in one function, each
// block in the scope of the one before, and a block with functions in a file of its own.
func translate(t *testing.T, p page, known map[string]string) (files []string) {
	var run, all, imports []string
	for _, b := range p.blocks {
		if b.language != "go" || strings.HasPrefix(b.mark, "file ") {
			continue
		}
		position, statements := fmt.Sprintf("\n//line %s:%d\n", filepath.Join(root, p.name), b.line), ""
		switch {
		case packageClause.MatchString(b.text): // a whole file must bring its own imports
			files = append(files, position+packageClause.ReplaceAllString(b.text, "package page"))
		case function.MatchString(b.text):
			files = append(files, withImports(t, position+b.text, known))
		default:
			imports = append(imports, importClause.FindAllString(b.text, -1)...)
			blanked := importClause.ReplaceAllStringFunc(b.text, func(s string) string { return strings.Repeat("\n", strings.Count(s, "\n")) })
			statements = checked(t, position+blanked)
		}
		for _, f := range function.FindAllStringSubmatch(b.text, -1) {
			if f[1] == "main" {
				statements += "main()\n"
			} else if strings.HasPrefix(f[1], "Test") {
				statements += fmt.Sprintf("t.Run(%q, %[1]s)\n", f[1])
			}
		}
		if all = append(all, statements); b.mark != "check" {
			run = append(run, "await()\n"+statements+"\ndone(t)")
		}
	}
	slices.Sort(imports)
	return append(files, withImports(t, strings.Join(slices.Compact(imports), "\n")+fmt.Sprintf(pageRunner, nested(run), nested(all)), known))
}

func nested(blocks []string) string {
	return "{\n" + strings.Join(blocks, "\n{\n") + "\n" + strings.Repeat("}", max(len(blocks), 1))
}

// checked makes statements use each variable that they declare, and return any error that
// they do not go on to test.
func checked(t *testing.T, statements string) string {
	const before = "package page\nfunc _() {"
	file, err := parser.ParseFile(token.NewFileSet(), "", before+statements+"}", parser.SkipObjectResolution)
	must(t, err)
	list := file.Decls[0].(*ast.FuncDecl).Body.List
	for i, s := range slices.Backward(list) {
		var names []*ast.Ident
		switch s := s.(type) {
		case *ast.AssignStmt:
			for _, left := range s.Lhs {
				if name, ok := left.(*ast.Ident); ok {
					names = append(names, name)
				}
			}
		case *ast.DeclStmt:
			if spec, ok := s.Decl.(*ast.GenDecl).Specs[0].(*ast.ValueSpec); ok {
				names = spec.Names
			}
		}
		added := ""
		for _, name := range names {
			if name.Name != "_" {
				added += "; _ = " + name.Name
			}
			if name.Name == "err" && (i+1 == len(list) || !isBranch(list[i+1])) {
				added += "; if err != nil { return err }"
			}
		}
		end := int(s.End()-file.FileStart) - len(before)
		statements = statements[:end] + added + statements[end:]
	}
	return statements
}

func isBranch(s ast.Stmt) bool {
	switch s.(type) {
	case *ast.IfStmt, *ast.SwitchStmt:
		return true
	}
	return false
}

// withImports makes a file of declarations.
func withImports(t *testing.T, declarations string, known map[string]string) string {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package page\n"+declarations, 0)
	must(t, err)
	head, seen := "package page\n", map[string]bool{}
	for _, spec := range file.Imports {
		if seen[path.Base(strings.Trim(spec.Path.Value, `"`))] = spec.Name == nil; spec.Name != nil {
			seen[spec.Name.Name] = true
		}
	}
	for n := range ast.Preorder(file) {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil && known[name.Name] != "" && !seen[name.Name] {
				head, seen[name.Name] = head+fmt.Sprintf("import %q\n", known[name.Name]), true
			}
		}
	}
	return head + declarations
}

// startExamples returns a function that runs a page's next block, and returns its output.
func startExamples(t *testing.T, examples string, page int, dir string) (next func(where string) string) {
	cmd := exec.CommandContext(t.Context(), examples, fmt.Sprint(page))
	in, err := cmd.StdinPipe()
	must(t, err)
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	var stderr strings.Builder
	cmd.Dir, cmd.Stderr = dir, &stderr
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the test's context has ended it
	out := bufio.NewReader(pipe)
	return func(where string) string {
		_, _ = io.WriteString(in, "\n") // if it has died, the read shows why
		printed, err := out.ReadString(0)
		if err != nil {
			t.Fatalf("%s ended with %v:\n%s%s", where, cmd.Wait(), printed, &stderr)
		}
		return strings.TrimSuffix(printed, "\x00")
	}
}
