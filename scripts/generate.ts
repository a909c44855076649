import "./write-answers";
import "./write-page-messages";
