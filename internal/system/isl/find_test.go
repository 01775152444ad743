package isl

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestCandidates(t *testing.T) {
	root := t.TempDir()
	fedora := filepath.Join(root, "usr/lib/gcc/x86_64-redhat-linux/14/libisl.so.23")
	toolset := filepath.Join(root, "opt/rh/gcc-toolset-13/root/usr/lib/gcc/x86_64-redhat-linux/13/libisl.so.23")
	tooOld := filepath.Join(root, "usr/lib/gcc/x86_64-redhat-linux/8/libisl.so.15")
	for _, path := range []string{fedora, toolset, tooOld} {
		if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{"libisl.so.23", "libisl.so.22", "/env/lib/libisl.so.23", fedora, toolset, "/env/lib/libisl.so.22"}
	if got := candidates(root, "/env"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInstallCommand(t *testing.T) {
	for release, want := range map[string]string{
		"VERSION_ID=\"20.04\"\nID=ubuntu\nID_LIKE=debian\n": "sudo apt-get",
		"ID=fedora\n":                                       "sudo dnf",
		"ID_LIKE=\"fedora\"\nID=\"rhel\"\n":                 "conda",
		"ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\n":    "conda",
		"ID=manjaro\nID_LIKE=arch":                          "sudo pacman",
		"ID=\"opensuse-leap\"\nID_LIKE=\"suse opensuse\"\n": "sudo zypper",
		"": "conda",
	} {
		if got := InstallCommand(release); !strings.HasPrefix(got, want) {
			t.Errorf("for %q: got %q, want %s", release, got, want)
		}
	}
}
