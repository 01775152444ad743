package cprog

import "testing"

func TestReorderingExposesARace(t *testing.T) {
	objects := Weft(t, "-O0").Compile(t, "testdata/race.c") // or else the loop may become serial, or vectors
	inOrder := objects.Link(t).Threads(1)
	racy, sound := inOrder.Run(t, "racy"), inOrder.Run(t)
	if racy.Stdout != "99\n" || sound.Stdout != "1\n" {
		t.Fatalf("in order, the loops print %q and %q", racy.Stdout, sound.Stdout)
	}
	for _, p := range objects.Reordered(t, 1) {
		p.Expect(t, sound)
		first := p.Run(t, "racy")
		if !first.Succeeded() || first.Stdout == racy.Stdout {
			t.Errorf("%s hides the race: %s, %q", p.env, first.Status, first.Stdout)
		}
		p.Expect(t, first, "racy")
	}
}
