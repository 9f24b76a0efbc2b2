package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/plumbline/plumbline/internal/rig"
	"github.com/plumbline/plumbline/io/secret"
)

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"plumbline": Main}) }

// TestScripts runs each file in testdata as a user's session. In a script's files, $BROKER is a broker, $TOPIC a
// name that is free on it, and $NOWHERE a loopback address that nothing listens on.
func TestScripts(t *testing.T) {
	broker := rig.Brokers(t)[0]
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			port, err := rig.FreePorts(1)
			if err != nil {
				return err
			}
			env.Setenv("BROKER", broker)
			env.Setenv("TOPIC", rig.Name())
			env.Setenv("NOWHERE", rig.Loopback(port))
			return expand(env)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await,
			"sql": func(ts *testscript.TestScript, _ bool, args []string) {
				_, err := rig.SQL(t, secret.Ref("sqlite:"+ts.MkAbs("plumbline.db"))).Exec(args[0])
				ts.Check(err)
			},
		},
	})
}

// expand fills the variables into a script's configs.
func expand(env *testscript.Env) error {
	paths, err := filepath.Glob(filepath.Join(env.WorkDir, "*.yaml"))
	for i := 0; i < len(paths) && err == nil; i++ {
		var text []byte
		if text, err = os.ReadFile(paths[i]); err == nil {
			err = os.WriteFile(paths[i], []byte(os.Expand(string(text), env.Getenv)), 0o600)
		}
	}
	return err
}

var oneLine = regexp.MustCompile(`^plumbline: [^\n]+\n$`)

// exits is `exits CODE ARG...`. It runs plumbline, which must end with that code, and say why in one line if it is 2.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	if err := ts.Exec("plumbline", args[1:]...); err == nil || err.Error() != "exit status "+args[0] {
		ts.Fatalf("it ended with %v, and not with code %s", err, args[0])
	}
	if args[0] == "2" && !oneLine.MatchString(ts.ReadFile("stderr")) {
		ts.Fatalf("the error is not one line")
	}
}

// await is `await PATTERN ARG...`. It runs plumbline until that prints the pattern.
func await(ts *testscript.TestScript, _ bool, args []string) {
	pattern := regexp.MustCompile(args[0])
	for started := time.Now(); ts.Exec("plumbline", args[1:]...) != nil || !pattern.MatchString(ts.ReadFile("stdout")); {
		if time.Sleep(100 * time.Millisecond); time.Since(started) > time.Minute {
			ts.Fatalf("it never printed %s", pattern)
		}
	}
}
