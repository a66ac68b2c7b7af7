// Opens a signed note with Go's own implementation, and prints its text: check_note VERIFIER_KEY < NOTE
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"golang.org/x/mod/sumdb/note"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	verifier := must(note.NewVerifier(os.Args[1]))
	fmt.Print(must(note.Open(must(io.ReadAll(os.Stdin)), note.VerifierList(verifier))).Text)
}
