package ar

import (
	"os"
	"testing"
)

func TestReadsWhatWasWritten(t *testing.T) {
	self, _ := os.Executable()
	object, err := os.ReadFile(self) // any ELF file will do
	if err != nil {
		t.Fatal(err)
	}
	archive, err := Write([]Member{{Name: "a.o", Object: object}})
	if err != nil {
		t.Fatal(err)
	}
	archive = appendMember(appendMember(archive, "odd", []byte("x")), "last", []byte("yz"))
	members, err := Read(archive)
	if err != nil || len(members) != 3 || members[0].Name != "a.o" || len(members[0].Object) != len(object) || string(members[2].Object) != "yz" {
		t.Errorf("got %d members and the error %v", len(members), err)
	}
	if _, err := Read(archive[:len(archive)-1]); err == nil {
		t.Error("an archive that was cut short is read")
	}
	if _, err := Write([]Member{{Name: "a.o", Object: []byte("text")}}); err == nil {
		t.Error("a member that is not ELF is written")
	}
}
