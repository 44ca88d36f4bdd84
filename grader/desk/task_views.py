"""The page on which one student's task is marked, and what it sends."""

from flask import Blueprint

blueprint = Blueprint("task", __name__)
