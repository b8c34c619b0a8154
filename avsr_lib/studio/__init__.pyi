from .launch import Studio as Studio
