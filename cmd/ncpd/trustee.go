package main

type trusteeCommand struct{}
